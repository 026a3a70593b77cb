/** Makes one table of the files that a name stands for. */
import { readFileSync } from "node:fs";
import type { Source } from "../messages.ts";
import { parseChoices } from "./choices.ts";
import { openCsv } from "./csv.ts";
import { openJson } from "./json.ts";
import { keeping } from "./kept.ts";
import { openParquet } from "./parquet.ts";
import { pathColumnsOf } from "./path-columns.ts";
import {
  inFile,
  type Joined,
  type Origin,
  type Part,
  type Remark,
  type Table,
  type TableColumn,
  type Workshop,
} from "./table.ts";
import { joinParts, mixedColumns, remarksOnFit } from "./union.ts";
import { unpack } from "./unpack.ts";

/** A byte order mark and a line break fit in it. */
const BLANK_BYTES = 10;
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
  const all = files.map((file) => ({ ...file, choices }));
  if (formats.has("parquet")) return openParquet(all, workshop);
  // Spark writes a part even where it has no rows.
  const origins = all.filter(({ path }) => !isBlank(path));
  if (origins.length === 0) throw new Error(`${files[0]?.name}: It is empty.`);
  if (!formats.has("json")) return openParts(origins, workshop);
  const unpacked: Origin[] = [];
  for (const origin of origins)
    unpacked.push({ ...origin, path: await inFile(origin, unpack(origin, workshop, false)) });
  const name = origins.length > 1 ? source.given : (origins[0] as Origin).name;
  return openJson(unpacked, { name, choices }, workshop);
}

const isBlank = (path: string): boolean => Bun.file(path).size < BLANK_BYTES && !readFileSync(path, "utf8").trim();

async function openParts(origins: Origin[], workshop: Workshop): Promise<Joined> {
  const parts: Part[] = [];
  for (const origin of origins) parts.push(await openPart(origin, workshop));
  const fit = [...remarksOnFit(parts), ...doubtsOverHeader(origins, parts)];
  const texts = mixedColumns(parts);
  const isMixed = ({ name, type }: TableColumn): boolean => type !== "VARCHAR" && texts.includes(name.toLowerCase());
  for (const [index, origin] of origins.entries())
    if (parts[index]?.columns.some(isMixed))
      parts[index] = await openPart({ ...origin, choices: { ...origin.choices, texts } }, workshop);
  return {
    select: joinParts(parts, pathColumnsOf(origins, workshop.namesFiles), workshop.namedColumns),
    remarks: [...fit, ...parts.flatMap(({ remarks }) => remarks)],
  };
}

/** Spark writes no header unless it is told to, and among words alone nothing shows that. */
function doubtsOverHeader([origin, second]: Origin[], [part]: Part[]): Remark[] {
  const isSparks = origin && !second && !origin.choices.header && /(^|\/)part-\d[^/]*$/.test(origin.name);
  return isSparks && part?.columns.every(({ type }) => type === "VARCHAR")
    ? [{ text: `${origin.name}: Its first row is taken for a header. If it is data, add #header=0 to the name.` }]
    : [];
}

async function openPart(origin: Origin, workshop: Workshop): Promise<Part> {
  async function open(): Promise<Table> {
    if (formatOf(origin.name) === "workbook") return (await import("./workbook.ts")).openWorkbook(origin, workshop);
    const path = await unpack(origin, workshop, true);
    return openCsv({ ...origin, path }, workshop, !workshop.untidy.has(origin.path));
  }
  return { ...(await inFile(origin, keeping(origin, workshop, open))), name: origin.name };
}
