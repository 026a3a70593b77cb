/** What a row of totals is called, and a search for one in a file that is too large to go through row by row. */

import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { ripgrepPath } from "../../tools/installed.ts";
import type { Layout } from "./layout.ts";
import { remembered } from "./remembered.ts";
import { Tally } from "./table.ts";
import { isValue } from "./values.ts";

const NAME =
  "((grand |sub-? ?)?totals?|sum|(gesamt|zwischen)?summe|gesamt|totaal|totale|somme|suma|итого|合计|合計|总计)";
/** Every name holds one of these. Ripgrep is ten times slower with a pattern that it cannot reduce to a few words. */
const STEMS = "(?i-u:tota|summe|\\bsuma?\\b|gesamt|somme)|[иИ]того|ИТОГО|合计|合計|总计";
/** Every name in Latin letters holds one of these. */
export const LATIN_STEMS = ["tota", "sum", "gesamt", "somme"];
const LABEL = new RegExp(`^${NAME}( .*|:)?$|. total$`, "i");
const BARE_LABEL = new RegExp(`^${NAME}:?$`, "i");

/** A row's first text may say more, as in "Total North". A later one counts only if it is the word alone. */
export function totalLabel(filled: string[]): string | undefined {
  const label = filled.find(
    (cell, at) => LABEL.test(cell) && (BARE_LABEL.test(cell) || filled.slice(0, at).every(isValue)),
  );
  return label && filled.some(isValue) ? label : undefined;
}

interface Search {
  path: string;
  delimiter: string;
  layout: Layout;
  heading: string;
}

/** Searches for totals, and for repeats of the header. Resolves with notes, or with nothing if a row may not be data. */
export const searchForTotals = remembered(judgeMatches);

async function judgeMatches(
  { path, delimiter, layout, heading }: Search,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const names = layout.labels.filter(Boolean);
  const [first = "", second] = names;
  const seams = second ? seamsOf(first, second, delimiter, heading) : [];
  const patterns = [STEMS, ...seams.map((seam) => seam.toWellFormed().replace(/\W/gu, hexEscape))];
  const options = [
    "--no-config",
    "--text",
    "--line-number",
    "--field-match-separator=\\x00",
    ...patterns.map((each) => `--regexp=${each}`),
  ];
  const child = Bun.spawn([ripgrepPath(), ...options, "--", path], { signal, stdio: ["ignore", "pipe", "ignore"] });
  const cells = new RegExp(`(?:"[^"]*"|[^${RegExp.escape(delimiter)}])+`, "g");
  const doubtful = new Tally();
  let line = 0;
  try {
    for await (const match of createInterface(Readable.from(child.stdout))) {
      // What follows a return inside a value has no number of its own.
      const [, number = line, text = ""] = /^(?:(\d+)\0)?(.*)/s.exec(match) ?? [];
      line = Number(number);
      if (line <= layout.lastLine) continue;
      const filled = (text.match(cells) ?? []).map(unquoted).filter(Boolean);
      if (second && filled[0] === first && filled[1] === second) return undefined;
      const label = totalLabel(filled);
      if (!label) continue;
      const isWhole = filled.length >= names.length && filled.some((cell) => cell !== label && !isValue(cell));
      if (!isWhole || BARE_LABEL.test(label)) return undefined;
      doubtful.add(line, filled.join(" "));
    }
    const code = await child.exited;
    signal.throwIfAborted();
    if (code > 1) return undefined;
    return doubtful.count > 0 ? [`Kept as data: ${doubtful.describe()}. Filter it out if it is a total.`] : [];
  } finally {
    child.kill();
  }
}

const unquoted = (cell: string): string =>
  cell
    .replace(/^\s*"|"\s*$/g, "")
    .replaceAll('""', '"')
    .trim();

/** Where a header's first two names meet, since a name alone may be in every row. */
function seamsOf(first: string, second: string, delimiter: string, heading: string): string[] {
  const [end, start] = [first.slice(-1), second.slice(0, 2)];
  const gap = new RegExp(
    `(?<=${RegExp.escape(end)})[" ]*${RegExp.escape(delimiter)}[" ]*(?=${RegExp.escape(start)})`,
    "g",
  );
  const usual = ["", '"'].flatMap((before) => ["", '"', " "].map((after) => before + delimiter + after));
  const gaps = new Set([...usual, ...(heading.match(gap) ?? [])]);
  return [...gaps].map((between) => end + between + start);
}

const hexEscape = (letter: string): string => `\\x{${letter.codePointAt(0)?.toString(16)}}`;
