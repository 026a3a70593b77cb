/** Parses CSV text into rows, and finds its delimiter. */
import { createReadStream } from "node:fs";
import { Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { HEAD_ROWS, usualLength } from "./layout.ts";
import { filledCells, type Row } from "./table.ts";
import { LONGEST_ROW_BYTES } from "./tidy.ts";
import { decoded } from "./unpack.ts";
import { readNumber } from "./values.ts";

export interface Dialect {
  delimiter: string;
  escape: string;
}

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
export function sampleRows(text: string, dialect: Dialect, most?: number): Row[] {
  try {
    const options = { ...optionsFor(dialect), skip_records_with_error: true, to: most };
    return (parseWhole(text, options) as string[][]).map(rowMaker());
  } catch {
    return [];
  }
}

export const hasContent = (row: Row): boolean => filledCells(row).length > 0;

export function findDelimiter(text: string, escaper: string, isPart?: boolean): string {
  const [, ...lines] = text.split(/[\r\n]+/, HEAD_ROWS).filter(Boolean);
  if (lines.length > 0 && !/^.*[,;\t|]/.test(text) && lines.every(readNumber)) return NO_DELIMITER;
  const scores = DELIMITERS.map((delimiter) => {
    if (!text.includes(delimiter)) return 0;
    const rows = sampleRows(text, { delimiter, escape: escaper }, HEAD_ROWS).filter(hasContent);
    const length = usualLength(rows);
    const fitting = rows.filter(({ cells }) => cells.length === length).length;
    const split = rows.filter(({ cells }) => cells.length > 1).length;
    // A part has no title, so its first row is as long as the rest.
    const isTable = length > 1 && ((fitting > 1 && !isPart) || rows[0]?.cells.length === length);
    return isTable ? (fitting + split) / rows.length : 0;
  });
  const best = Math.max(...scores);
  return best > 0 ? (DELIMITERS[scores.indexOf(best)] as string) : ",";
}

export async function* batchesOf(path: string, dialect: Dialect): AsyncIterable<Row[]> {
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

/** A file ends outside quotes, so a row starts at a line that has an even number of them from there on. */
export function wholeRowsOf(end: string, dialect: Dialect): string {
  const lines = end.split(/(?<=\n)/).slice(1);
  const counts = lines.map((line) => (dialect.escape === '"' ? line : line.replace(/\\./g, "")).split('"').length - 1);
  let left = counts.reduce((sum, count) => sum + count, 0);
  for (const [index, count] of counts.entries()) {
    if (left % 2 === 0) return lines.slice(index).join("");
    left -= count;
  }
  return "";
}
