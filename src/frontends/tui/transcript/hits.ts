/** Finds text in rows as they are drawn, even where a wrap has split it, and marks it there. */
import { widthOf } from "../../../term/text.ts";
import type { Paint } from "../../../term/theme.ts";

/** Part of a row, as offsets into its text without escape codes. */
interface Span {
  row: number;
  start: number;
  end: number;
}

/** One span for each row that it touches. */
export type Hit = [Span, ...Span[]];

export type Mark = Span & { paint: Paint };

/** What stands before the text of a row: indentation, the bars of output, quotes and thinking, and a diff's sign. */
const MARGIN = "(?: *[│┊+-] ){0,3} *";
const LEADING_MARGIN = new RegExp(`^${MARGIN}`);
/** A row this close to the width may have been cut inside a word. Wide characters and their stops leave a few cells. */
const SLACK = 3;
const ESCAPE_CODE = /(\x1b\[[\d;:]*[mK]|\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\))/;

/** Rows without their styles, each ending in CR if a word may go on in the next, and otherwise in LF. */
export function searchable(rows: readonly string[], width: number): string {
  return rows.map((row) => Bun.stripANSI(row) + (widthOf(row) >= width - SLACK ? "\r" : "\n")).join("");
}

/** The query is plain text. Its case counts only if it has a capital. */
export function patternOf(query: string): RegExp {
  const words = query.split(/ +/).map((word) => [...word].map(RegExp.escape).join(`(?:\\r${MARGIN})?`));
  return new RegExp(words.join(`(?: *[\\r\\n]${MARGIN}| +)`), /\p{Lu}/u.test(query) ? "gu" : "giu");
}

/** `firstRow` is the number of the row that `text` starts with. */
export function* hitsIn(text: string, pattern: RegExp, firstRow = 0): Generator<Hit> {
  const rowEnds = /[\r\n]/g;
  let [row, rowStart] = [firstRow, 0];
  let rowEnd = rowEnds.exec(text)?.index ?? Infinity;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    for (; rowEnd < index; row++) [rowStart, rowEnd] = [rowEnd + 1, rowEnds.exec(text)?.index ?? Infinity];
    const [first, ...others] = found
      .split(/[\r\n]/)
      .map((piece, later): Span => {
        const offset = later ? 0 : index - rowStart;
        const margin = later ? (LEADING_MARGIN.exec(piece)?.[0].length ?? 0) : 0;
        return { row: row + later, start: offset + margin, end: offset + piece.length };
      })
      .filter(({ start, end }) => start < end);
    if (first) yield [first, ...others];
  }
}

/** Paints spans of a styled row, given from left to right. After each, the row's own styles are taken up again. */
export function marked(row: string, marks: readonly Mark[]): string {
  let [offset, styles] = [0, ""];
  const parts = row.split(ESCAPE_CODE).map((part, index) => {
    if (index % 2) {
      if (part.endsWith("m")) styles += part;
      return part;
    }
    let [painted, done] = ["", 0];
    for (const { start, end, paint } of marks) {
      const [from, to] = [Math.max(0, start - offset), Math.min(part.length, end - offset)];
      if (from >= to) continue;
      painted += part.slice(done, from) + paint(part.slice(from, to)) + styles;
      done = to;
    }
    offset += part.length;
    return painted + part.slice(done);
  });
  return parts.join("");
}
