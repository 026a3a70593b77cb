/** A CSV or TSV file, as programs and spreadsheets save it. */
import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { judgeEnds } from "./csv-ends.ts";
import { canJudge } from "./csv-judge.ts";
import { unguarded } from "./formulas.ts";
import { findLayout, HEAD_ROWS, usualLength } from "./layout.ts";
import { type Csv, type Dialect, quickTable } from "./quick-csv.ts";
import { remembered } from "./remembered.ts";
import { filledCells, type Origin, type Row, type Table, type Workshop } from "./table.ts";
import { LONGEST_ROW_BYTES, tidyTable } from "./tidy.ts";
import { decoded } from "./unpack.ts";
import { readNumber } from "./values.ts";

const SAMPLE_BYTES = 24_000;
/** A smaller file takes no time to read the careful way. */
const QUICK_BYTES = 4 * SAMPLE_BYTES;
const FEWEST_SAMPLE_LINES = 20;
const BATCH_ROWS = 5000;
/** An earlier one wins a tie, since commas are common inside values. */
const DELIMITERS = ["\t", ";", ",", "|"];
/** For a file of one column, which may hold unquoted commas. */
const NO_DELIMITER = "\x1f";

const optionsFor = (dialect: Dialect): object => ({
  ...dialect,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_quotes: true,
  relax_column_count: true,
  trim: dialect.delimiter !== "\t",
  max_record_size: LONGEST_ROW_BYTES,
});

/** Makes rows of records in turn, counting lines as an editor does. */
function rowMaker(): (record: string[]) => Row {
  let next = 1;
  return (record) => {
    const line = next++;
    for (const cell of record) next += cell.match(/\r\n?|\n/g)?.length ?? 0;
    return { line, cells: record.map((cell) => cell.trim()) };
  };
}

/** What cannot be parsed gives no rows. Reading the whole file will say why. */
function sampleRows(text: string, dialect: Dialect, most?: number): Row[] {
  try {
    const options = { ...optionsFor(dialect), skip_records_with_error: true, to: most };
    return (parseWhole(text, options) as string[][]).map(rowMaker());
  } catch {
    return [];
  }
}

const hasContent = (row: Row): boolean => filledCells(row).length > 0;

function findDelimiter(text: string, escaper: string): string {
  const [, ...lines] = text.split(/[\r\n]+/, HEAD_ROWS).filter(Boolean);
  if (lines.length > 0 && !/^.*[,;\t|]/.test(text) && lines.every(readNumber)) return NO_DELIMITER;
  const scores = DELIMITERS.map((delimiter) => {
    if (!text.includes(delimiter)) return 0;
    const rows = sampleRows(text, { delimiter, escape: escaper }, HEAD_ROWS).filter(hasContent);
    const length = usualLength(rows);
    const fitting = rows.filter(({ cells }) => cells.length === length).length;
    const split = rows.filter(({ cells }) => cells.length > 1).length;
    const isTable = length > 1 && (fitting > 1 || rows[0]?.cells.length === length);
    return isTable ? (fitting + split) / rows.length : 0;
  });
  const best = Math.max(...scores);
  return best > 0 ? (DELIMITERS[scores.indexOf(best)] as string) : ",";
}

async function* batchesOf(path: string, dialect: Dialect): AsyncIterable<Row[]> {
  const parser = parse(optionsFor(dialect));
  const text = Readable.from(decoded(createReadStream(path))).on("error", (error) => parser.destroy(error));
  const makeRow = rowMaker();
  let batch: Row[] = [];
  try {
    for await (const record of text.pipe(parser)) {
      const row = makeRow(record);
      // Between tabs, the parser gives up on such a quote at the next one, and keeps the lines between as one value.
      if (
        dialect.delimiter === "\t" &&
        row.cells.some((cell) => /^"[^"]*\t[^"]*[\r\n]|^"[^"]*[\r\n][^"]*\t/.test(cell))
      )
        throw new Error(`A quote opens in line ${row.line}, and is not closed. Mend the line.`);
      if (batch.push(row) < BATCH_ROWS) continue;
      yield batch;
      batch = [];
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const hint =
      dialect.escape === '"' && /QUOTE/.test(error.code)
        ? ' If it writes a quote as \\", add #escape=backslash to the name.'
        : "";
    throw new Error(`${error.message}. Mend it, or choose with read_csv(path, options).${hint}`);
  } finally {
    text.destroy();
  }
  yield batch;
}

/** Whole lines, and more bytes of a table whose rows are long. */
async function startOf(file: Bun.BunFile): Promise<string> {
  const lines = (await file.slice(0, SAMPLE_BYTES).text()).split("\n", FEWEST_SAMPLE_LINES + 1);
  const size = lines.length > FEWEST_SAMPLE_LINES ? SAMPLE_BYTES : LONGEST_ROW_BYTES;
  const text = new TextDecoder().decode(await file.slice(0, size).bytes());
  return size < file.size
    ? text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 || undefined)
    : text;
}

/** A file ends outside quotes, so a row starts at a line that has an even number of them from there on. */
function wholeRowsOf(end: string, dialect: Dialect): string {
  const lines = end.split(/(?<=\n)/).slice(1);
  const counts = lines.map((line) => (dialect.escape === '"' ? line : line.replace(/\\./g, "")).split('"').length - 1);
  let left = counts.reduce((sum, count) => sum + count, 0);
  for (const [index, count] of counts.entries()) {
    if (left % 2 === 0) return lines.slice(index).join("");
    left -= count;
  }
  return "";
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
  const dialect = { delimiter: declared ?? findDelimiter(text, escaper), escape: escaper };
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
