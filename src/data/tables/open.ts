/** Makes one table of the files that a name stands for. */
import { readFileSync } from "node:fs";
import type { Source } from "../messages.ts";
import { parseChoices } from "./choices.ts";
import { openCsv } from "./csv.ts";
import { openJson } from "./json.ts";
import { keeping } from "./kept.ts";
import { openParquet } from "./parquet.ts";
import { pathColumnsOf } from "./path-columns.ts";
import { escapesWithBackslash, remarksOnHeader, withoutHeader, withSparkChoices } from "./spark-output.ts";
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
const EMPTY_GZIP_BYTES = 20;
const FORMATS = {
  csv: /\.(csv|tsv|tab|txt)(\.gz)?$/i,
  json: /\.(json|jsonl|ndjson)(\.gz)?$/i,
  parquet: /\.parquet$/i,
  workbook: /\.xls[xm]$/i,
};
const ESCAPED: Remark = {
  text: "A backslash between quotes is read as an escape, as Spark writes it. #escape=quote after the name keeps it.",
  isRoutine: true,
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
    throw new Error(
      `#${choices.sheet} is no choice. There are dates, decimal, header, rows, types, escape and encoding.`,
    );
  const all = files.map((file) => ({ ...file, choices }));
  if (formats.has("parquet")) return openParquet(all, workshop);
  // Spark writes a part even where it has no rows.
  const origins = all.filter(({ path }) => !isBlank(path));
  if (origins.length === 0) throw new Error(`${files[0]?.name}: It is empty.`);
  if (!formats.has("json")) return openParts(origins.map(withSparkChoices), workshop);
  const unpacked: Origin[] = [];
  for (const origin of origins)
    unpacked.push({ ...origin, path: await inFile(origin, unpack(origin, workshop, false)) });
  const name = origins.length > 1 ? source.given : (origins[0] as Origin).name;
  return openJson(unpacked, { name, choices }, workshop);
}

function isBlank(path: string): boolean {
  const { size } = Bun.file(path);
  if (size === EMPTY_GZIP_BYTES) return readFileSync(path, "hex").startsWith("1f8b");
  return size < BLANK_BYTES && !readFileSync(path, "utf8").trim();
}

async function openParts(given: Origin[], workshop: Workshop): Promise<Joined> {
  const parts: Part[] = [];
  for (const origin of given) parts.push(await openPart(origin, workshop));
  const bare = withoutHeader(given, parts);
  const origins = given.map((each) => (bare.has(each) ? { ...each, choices: { ...each.choices, header: "0" } } : each));
  for (const [index, origin] of origins.entries())
    if (origin !== given[index]) parts[index] = await openPart(origin, workshop);
  const fit = [...remarksOnHeader(given, parts), ...remarksOnFit(parts)];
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

async function openPart(origin: Origin, workshop: Workshop): Promise<Part> {
  async function open(): Promise<Table> {
    if (formatOf(origin.name) === "workbook") return (await import("./workbook.ts")).openWorkbook(origin, workshop);
    const unpacked = { ...origin, path: await unpack(origin, workshop, true) };
    const mayBeQuick = !workshop.untidy.has(origin.path);
    const isEscaped =
      origin.choices.isPart && !origin.choices.escape && (await escapesWithBackslash(unpacked, workshop));
    if (!isEscaped) return openCsv(unpacked, workshop, mayBeQuick);
    const table = await openCsv(
      { ...unpacked, choices: { ...origin.choices, escape: "backslash" } },
      workshop,
      mayBeQuick,
    );
    return { ...table, remarks: [...table.remarks, ESCAPED] };
  }
  return { ...(await inFile(origin, keeping(origin, workshop, open))), name: origin.name };
}
