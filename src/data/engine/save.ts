/** Writes a whole result to a file, in which no text can turn into a formula. */
import type { Cell } from "write-excel-file/node";
import type { Answer, Column, Destination } from "../messages.ts";
import { DOUBLE_DIGITS, identifier, isFloating, literal } from "../sql.ts";
import { guarded, guardedSql } from "../tables/formulas.ts";
import type { Database } from "./database.ts";

const MOST_SHEET_ROWS = 1_048_575;
const MOST_SHEET_CELLS = 2_000_000;
const LONGEST_SHEET_TEXT = 32_767;
/** Excel's calendar is wrong before March 1900. */
const EXCEL_TIME = /^(19(?!00)|[2-9]\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?$/;
/** What XML would drop or change, and the start of what a workbook takes for an escape. */
const NEEDS_ESCAPE = /(?![\t\n])[\p{Cc}\p{Noncharacter_Code_Point}\ufffd]|_(?=x[\dA-Fa-f]{4})/gu;

const OPTIONS = {
  csv: "format csv, header",
  tsv: "format csv, header, delimiter '\t'",
  json: "format json, array",
  jsonl: "format json",
  parquet: "format parquet",
};

/** Resolves with notes. */
export async function saveTable(database: Database, table: string, answer: Answer, to: Destination): Promise<string[]> {
  if (to.format === "xlsx") return saveWorkbook(database, table, answer, to.path);
  const values = answer.columns.map((column) => {
    const name = identifier(column.name);
    if (to.format === "csv" || to.format === "tsv")
      return `${column.kind === "number" ? name : guardedSql(`${name}::varchar`)} as ${identifier(guarded(column.name))}`;
    if (!/^(U?HUGEINT|DECIMAL\(.*\))$/.test(column.type)) return name;
    // DuckDB would write these as doubles.
    if (to.format === "parquet") return column.type.endsWith("INT") ? `${name}::decimal(38, 0) as ${name}` : name;
    // Readers of JSON would round a long decimal, unless it is a string.
    const isLong = `length(trim(replace(${name}::varchar, '.', ''), '-0')) > ${DOUBLE_DIGITS.kept} and ${name} % 1 <> 0`;
    return `case when ${isLong} then to_json(${name}::varchar) else ${name}::varchar::json end as ${name}`;
  });
  await database.run(
    `copy (select ${values} from ${table}) to ${literal(to.path)} (${OPTIONS[to.format]}, use_tmp_file false)`,
  );
  return [];
}

async function saveWorkbook(database: Database, table: string, answer: Answer, path: string): Promise<string[]> {
  const { columns, rowCount } = answer;
  if (rowCount > MOST_SHEET_ROWS || rowCount * columns.length > MOST_SHEET_CELLS)
    throw new Error(`${rowCount} rows of ${columns.length} are too many for a workbook. Save as .csv or .parquet.`);
  const rows = await database.rows(`select columns(*)::varchar from ${table}`);
  const asText = new Set<string>();
  const cells = rows.map((row) =>
    columns.map((column, index) => {
      const value = row[index] ?? null;
      if (value === null) return null;
      if (value.length > LONGEST_SHEET_TEXT)
        throw new Error(`A value of ${column.name} is too long for a workbook's cell. Save as .csv or .parquet.`);
      const cell = typedCell(value, column);
      if (!cell && column.kind !== "text") asText.add(column.name);
      return cell ?? textCell(value);
    }),
  );
  const { default: writeWorkbook } = await import("write-excel-file/node");
  await writeWorkbook([columns.map(({ name }) => textCell(name)), ...cells]).toFile(path);
  return asText.size > 0
    ? [`Values that Excel cannot hold exactly are saved as text, in ${[...asText].join(", ")}.`]
    : [];
}

const escaped = (text: string): string =>
  text.replace(NEEDS_ESCAPE, (found) =>
    found.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`),
  );

/** The format keeps it text even once the cell is edited. */
const textCell = (value: string): Cell => ({ type: String, value: escaped(value), format: "@" });

function typedCell(value: string, { kind, type }: Column): Cell | undefined {
  if (type === "BOOLEAN") return { type: Boolean, value: value === "true" };
  if (kind === "number") {
    const digits = value
      .replace(/(\.\d*?)0+$/, "$1")
      .replace(/\D/g, "")
      .replace(/^0+/, "");
    const isExact = isFloating(type) || digits.length <= DOUBLE_DIGITS.kept;
    return isExact && Number.isFinite(Number(value)) ? { type: Number, value: Number(value) } : undefined;
  }
  if (kind === "text" || !EXCEL_TIME.test(value)) return undefined;
  return kind === "date"
    ? { type: Date, value: new Date(value), format: "yyyy-mm-dd" }
    : { type: Date, value: new Date(`${value}Z`), format: "yyyy-mm-dd hh:mm:ss" };
}
