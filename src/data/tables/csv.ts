/** A CSV or TSV file, as programs and spreadsheets save it. */
import { parse as parseWhole } from "csv-parse/sync";
import { judgeEnds } from "./csv-ends.ts";
import { canJudge } from "./csv-judge.ts";
import { batchesOf, type Dialect, findDelimiter, hasContent, sampleRows, wholeRowsOf } from "./csv-rows.ts";
import { unguarded } from "./formulas.ts";
import { findLayout, HEAD_ROWS } from "./layout.ts";
import { type Csv, quickTable } from "./quick-csv.ts";
import { remembered } from "./remembered.ts";
import type { Origin, Table, Workshop } from "./table.ts";
import { LONGEST_ROW_BYTES, tidyTable } from "./tidy.ts";

const SAMPLE_BYTES = 24_000;
/** A smaller file takes no time to read the careful way. */
const QUICK_BYTES = 4 * SAMPLE_BYTES;
const FEWEST_SAMPLE_LINES = 20;

/** Whole lines, and more bytes of a table whose rows are long. */
async function startOf(file: Bun.BunFile): Promise<string> {
  const lines = (await file.slice(0, SAMPLE_BYTES).text()).split("\n", FEWEST_SAMPLE_LINES + 1);
  const size = lines.length > FEWEST_SAMPLE_LINES ? SAMPLE_BYTES : LONGEST_ROW_BYTES;
  const text = new TextDecoder().decode(await file.slice(0, size).bytes());
  return size < file.size
    ? text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 || undefined)
    : text;
}

/** Told to skip a line with a stray quote, DuckDB silently skips all up to the next quote. */
function isRegular(line: string, dialect: Dialect): boolean {
  try {
    parseWhole(line, dialect);
    return true;
  } catch {
    return false;
  }
}

/** DuckDB takes the first line's end for that of all, and may skip the whole file. To ripgrep, a lone return ends no line. */
function hasOneLineEnd(text: string, lines: number): boolean {
  const ends = new Set(text.match(/\r\n?|\n/g)?.slice(0, Math.max(lines, 1)));
  return ends.size === 1 && !ends.has("\r");
}

/** How a file is written, as far as its ends tell. */
const inspect = remembered(async ({ path, name, choices }: Origin) => {
  const file = Bun.file(path);
  const text = await startOf(file);
  if (/^(.?\0){3}/s.test(text) || text.startsWith("PK\x03\x04"))
    throw new Error("It is not text in UTF-8. If it is text, name its encoding, as in #encoding=utf-16le.");
  const declared = /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(text)?.[1];
  const escaper = choices.escape === "backslash" ? "\\" : '"';
  const dialect = { delimiter: declared ?? findDelimiter(text, escaper, choices.isPart), escape: escaper };
  const head = sampleRows(text, dialect).slice(declared ? 1 : 0);
  // If nothing can be parsed, this says why.
  if (head.length === 0) for await (const _ of batchesOf(path, dialect)) break;
  const found = findLayout((choices.isPart ? head : head.filter(hasContent)).slice(0, HEAD_ROWS), choices, "line");
  const layout = { ...found, labels: found.labels.map(unguarded) };
  const setting = { name, choices, unit: "line", hasSemicolons: dialect.delimiter === ";" } as const;
  const above = text.split(/\r\n?|\n/, layout.lastLine);
  const csv: Csv = { path, dialect, layout, heading: above.join("\n"), setting };
  const canSkip = above.every((line) => isRegular(line, dialect)) && hasOneLineEnd(text, layout.lastLine);
  if (file.size <= QUICK_BYTES || !canJudge(dialect) || !canSkip) return { csv };
  const end = await file.slice(file.size - Math.floor(text.length / 4)).text();
  const tail = sampleRows(wholeRowsOf(end, dialect), dialect);
  return { csv, expected: await judgeEnds(head, tail, layout, setting) };
});

export async function openCsv(origin: Origin, workshop: Workshop, mayBeQuick: boolean): Promise<Table> {
  const { csv, expected } = await inspect(origin);
  const quick = expected && mayBeQuick ? await quickTable(csv, expected, workshop) : undefined;
  return quick ?? tidyTable(() => batchesOf(csv.path, csv.dialect), csv.layout, csv.setting, workshop);
}
