/** Finds and marks the words in which some removed lines differ from the lines that replace them. */
import type { Paint } from "../../term/theme.ts";

/** Offsets into one line. */
export type Span = [start: number, end: number];

/** Past these, lines were rewritten rather than changed, and comparing them takes long. */
const MAX_LENGTH = 4000;
const MAX_EDITS = 120;
/** Marking more of a line than this would point at nothing. */
const MAX_MARKED_SHARE = 0.7;

const TOKEN = /[\p{L}\p{N}\p{M}_]+| +|./gsu;

/** The spans of each removed line, then of each added one. Empty where the two have too little in common. */
export function changedWords(removed: string[], added: string[]): Span[][] {
  const [before, after] = [removed.join("\n"), added.join("\n")];
  if (!before || !after || before.length + after.length > MAX_LENGTH) return [];
  const { diffArrays } = require("diff/lib/diff/array.js") as typeof import("diff");
  const changes = diffArrays(before.match(TOKEN) ?? [], after.match(TOKEN) ?? [], { maxEditLength: MAX_EDITS }) ?? [];
  const spansOf = (side: "removed" | "added", lines: string[]): Span[][] => {
    // One character of the mask for each of the text: "x" where it changed.
    const mask = changes
      .filter((change) => change[side] || !(change.added || change.removed))
      .map((change) => change.value.join("").replace(/[^ \n]/g, change[side] ? "x" : "."))
      .join("")
      .split("\n");
    return lines.map((_, index) => spansIn(mask[index] ?? ""));
  };
  return [...spansOf("removed", removed), ...spansOf("added", added)];
}

function spansIn(mask: string): Span[] {
  const share = mask.replace(/[^x]/g, "").length / mask.replaceAll(" ", "").length;
  if (share > MAX_MARKED_SHARE) return [];
  return Array.from(mask.matchAll(/x(?: *x)*/g), ({ 0: run, index }) => [index, index + run.length]);
}

/** Paints spans of a line that may be styled already. Their offsets do not count its escape codes. */
export function markSpans(styled: string, spans: Span[], paint: Paint): string {
  let end = 0;
  return styled.replace(/(\x1b\[[\d;]*m)|[^\x1b]+/g, (text: string, code?: string) => {
    if (code) return code;
    const start = end;
    end += text.length;
    let [marked, done] = ["", 0];
    for (const [from, to] of spans.filter(([from, to]) => from < end && to > start)) {
      const first = Math.max(0, from - start);
      marked += text.slice(done, first) + paint(text.slice(first, to - start));
      done = to - start;
    }
    return marked + text.slice(done);
  });
}
