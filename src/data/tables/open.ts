/** Makes one table of the files that a name stands for. */
import { messageOf } from "../../protocol/describe.ts";
import type { Source } from "../messages.ts";
import { parseChoices } from "./choices.ts";
import { openCsv } from "./csv.ts";
import { openJson } from "./json.ts";
import { keeping } from "./kept.ts";
import { openParquet } from "./parquet.ts";
import { withConstant, withPartitions } from "./partitions.ts";
import type { Origin, Part, Table, Workshop } from "./table.ts";
import { type Joined, joinParts } from "./union.ts";
import { unpack } from "./unpack.ts";

const FORMATS = {
  csv: /\.(csv|tsv|tab|txt)(\.gz)?$/i,
  json: /\.(json|jsonl|ndjson)(\.gz)?$/i,
  parquet: /\.parquet$/i,
  workbook: /\.xls[xm]$/i,
};

function formatOf(name: string): string {
  const [format] = Object.entries(FORMATS).find(([, ending]) => ending.test(name)) ?? [];
  if (format) return format;
  throw new Error(
    `${name} is not named as CSV, TSV, JSON, JSONL, Parquet or XLSX. Save it as one of them, leave it out with a pattern, or say what it is with read_csv, read_json or read_parquet.`,
  );
}

export async function openTable(source: Source, workshop: Workshop): Promise<Joined> {
  const { files } = source;
  const choices = parseChoices(source.choices);
  const formats = new Set(files.map(({ name }) => formatOf(name)));
  if (formats.size > 1) throw new Error(`${source.given} has files of several formats. Choose one with a pattern.`);
  if (choices.sheet !== undefined && !formats.has("workbook"))
    throw new Error(`#${choices.sheet} is no choice. There are dates, decimal, header, rows, types and encoding.`);
  if (formats.has("parquet"))
    return openParquet(
      files.map(({ path }) => path),
      workshop,
    );
  // Spark writes a part even where it has no rows.
  const parts = files.filter(({ path }) => Bun.file(path).size > 0);
  const tables: Part[] = [];
  for (const file of parts.length > 0 ? parts : files) {
    const origin = { ...file, choices };
    const table = await keeping(origin, workshop, () => openFile(origin, workshop)).catch((error) => {
      const message = messageOf(error);
      throw message.startsWith("Out of Memory") ? error : new Error(`${file.name}: ${message}`);
    });
    const part = { ...table, name: file.name };
    tables.push(workshop.namesFiles ? withConstant(part, "filename", file.name) : part);
  }
  return joinParts(withPartitions(tables), workshop.namedColumns);
}

async function openFile(origin: Origin, workshop: Workshop): Promise<Table> {
  const format = formatOf(origin.name);
  if (format === "workbook") return (await import("./workbook.ts")).openWorkbook(origin, workshop);
  const path = await unpack(origin, workshop, format === "csv");
  if (format === "json") return openJson({ ...origin, path }, workshop);
  return openCsv({ ...origin, path }, workshop, !workshop.untidy.has(origin.path));
}
