/** The careful way to read a table: survey all its rows, then write a clean copy for DuckDB to read. */
import { join } from "node:path";
import { asPattern, literal } from "../sql.ts";
import { Body } from "./body.ts";
import { type ColumnPlan, planColumns, type Setting } from "./column-plans.ts";
import { ColumnSurvey } from "./column-survey.ts";
import { columnNames, type Layout } from "./layout.ts";
import type { Remark, Row, Table, Workshop } from "./table.ts";

export const LONGEST_ROW_BYTES = 2_000_000;

/** Each call starts from the first row again. */
export type Batches = () => AsyncIterable<Row[]> | Iterable<Row[]>;
export type PlacedPlan = ColumnPlan & { position: number };

export interface Findings {
  columns: PlacedPlan[];
  remarks: Remark[];
  /** Of rows that were left out, or are in doubt. */
  rowNotes: string[];
  isData(row: Row): boolean;
}

export async function surveyTable(
  batches: Batches,
  layout: Layout,
  setting: Setting,
  report?: Workshop["report"],
): Promise<Findings> {
  const surveys = columnNames(layout.labels).map((name) => new ColumnSurvey(name));
  const body = new Body(layout, setting);
  const mayBeData = ({ cells }: Row): boolean => setting.choices.rows === "all" || cells.some(Boolean);
  const leftOut = new Set<number>();
  for await (const batch of batches()) {
    report?.(`Checking ${setting.name}: ${setting.unit} ${batch.at(-1)?.line ?? 1}`);
    for (const row of batch) {
      const taken = body.take(row);
      if (taken.at(-1) !== row && mayBeData(row)) leftOut.add(row.line);
      for (const { cells, line, exact } of taken) {
        leftOut.delete(line);
        for (const [position, survey] of surveys.entries()) survey.add(cells[position] ?? "", line, exact?.[position]);
      }
    }
  }
  const isData = (row: Row): boolean => mayBeData(row) && !leftOut.has(row.line);
  const columns = planColumns(surveys, setting)
    .map((plan, position) => ({ ...plan, position }))
    .filter(({ position }) => layout.labels[position] || surveys[position]?.filled);
  const rowNotes = body.notes();
  const remarks = [...layout.notes, ...rowNotes].map((text) => ({ text: `${setting.name}: ${text}` }));
  return { columns, rowNotes, isData, remarks: [...remarks, ...columns.flatMap((column) => column.remarks)] };
}

export async function tidyTable(
  batches: Batches,
  layout: Layout,
  setting: Setting,
  workshop: Workshop,
): Promise<Table> {
  const { columns, remarks, isData } = await surveyTable(batches, layout, setting, workshop.report);
  async function* data(): AsyncIterable<Row[]> {
    for await (const batch of batches()) yield batch.filter(isData);
  }
  const { path, call } = await writeCleanCopy(data(), columns, setting, workshop);
  return { select: `from ${call}`, columns, remarks, copy: path };
}

/** Resolves with its path, and the call that reads it. */
export async function writeCleanCopy(
  batches: AsyncIterable<Row[]>,
  columns: PlacedPlan[],
  { name, unit }: Setting,
  workshop: Workshop,
): Promise<{ path: string; call: string }> {
  let hasBreaks = false;
  function field(text: string): string {
    if (!/[",\r\n]/.test(text)) return text;
    hasBreaks ||= /[\r\n]/.test(text);
    return `"${text.replaceAll('"', '""')}"`;
  }
  async function* texts(): AsyncIterable<string> {
    for await (const batch of batches) {
      workshop.report(`Converting ${name}: ${unit} ${batch.at(-1)?.line ?? 1}`);
      const lines = batch.map(({ cells, exact }) =>
        columns.map(({ position, convert }) => field(convert(cells[position] ?? "", exact?.[position]))),
      );
      yield lines.map((fields) => `${fields.join(",")}\n`).join("");
    }
  }
  const path = await writeScratch(texts(), workshop);
  const types = columns.map((column) => `${literal(column.name)}: ${literal(column.type)}`);
  // DuckDB's threads guess where a row starts, and fail if a line break inside a value misleads them.
  const call = `read_csv(${literal(asPattern(path))}, columns = {${types}}, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\\n', hive_partitioning = false, parallel = ${!hasBreaks})`;
  return { path, call };
}

export async function writeScratch(pieces: AsyncIterable<string> | string[], workshop: Workshop): Promise<string> {
  const path = join(workshop.database.folder, crypto.randomUUID());
  const writer = Bun.file(path).writer();
  try {
    for await (const piece of pieces) {
      workshop.room -= Buffer.byteLength(piece);
      if (workshop.room < 0) throw new Error("Reading it takes more disk than data.spillMb in the config allows.");
      await writer.write(piece);
    }
  } finally {
    await writer.end();
  }
  return path;
}
