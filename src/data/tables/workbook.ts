/** A sheet of an Excel workbook. */
import { strFromU8, unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/node";
import { formatBytes, messageOf } from "../../protocol/describe.ts";
import { findLayout, HEAD_ROWS } from "./layout.ts";
import { filledCells, type Origin, quoted, type Row, type Table, type Workshop } from "./table.ts";
import { tidyTable } from "./tidy.ts";

/** Unzipped, since it is read into memory whole. */
const LARGEST_BYTES = 250_000_000;
const UNCALCULATED = /<c r="(\w+)"[^>]*><f(?: [^>]*)?>[^<]*<\/f>(?:<v ?\/>|<v><\/v>)?<\/c>/g;
/** A cell with a time of day alone falls on this day. */
const DAY_ZERO = "1899-12-30 ";

interface Sheet {
  name: string;
  /** Without the empty ones. */
  rows: Row[];
}

function textOf(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "").trim();
  // A fraction of a day can fall just short of its second.
  const time = cell.getTime() + (cell.getUTCMilliseconds() === 999 ? 1 : 0);
  const text = new Date(time)
    .toISOString()
    .replace("T", " ")
    .replace(/(\.000)?Z$/, "");
  return text.startsWith(DAY_ZERO) ? text.slice(DAY_ZERO.length) : text.replace(/ 00:00:00$/, "");
}

/** The library reads an error, or a formula that was never calculated, as an empty cell. Here each becomes a text. */
function withErrorsAsText(zipped: Uint8Array): Buffer {
  let size = 0;
  const parts = unzipSync(zipped, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      size += originalSize;
      if (size > LARGEST_BYTES)
        throw new Error(`it has over ${formatBytes(LARGEST_BYTES)} unzipped. Save the sheet as CSV.`);
      return true;
    },
  });
  for (const [name, bytes] of Object.entries(parts)) {
    if (!name.includes("worksheets/")) continue;
    const xml = strFromU8(bytes)
      .replace(/(<(?:\w+:)?c [^>]*\bt=)"e"/g, '$1"str"')
      .replace(UNCALCULATED, (cell, at) =>
        cell.includes('t="str"') ? cell : `<c r="${at}" t="str"><v>#UNCALCULATED!</v></c>`,
      );
    parts[name] = Buffer.from(xml);
  }
  return Buffer.from(zipSync(parts, { level: 0 }));
}

async function readSheets(path: string): Promise<Sheet[]> {
  const file = Bun.file(path);
  if (file.size === 0) throw new Error("It is empty.");
  if (file.size > LARGEST_BYTES) throw new Error(`It has over ${formatBytes(LARGEST_BYTES)}. Save the sheet as CSV.`);
  const sheets = await file
    .bytes()
    .then((bytes) => readWorkbook(withErrorsAsText(bytes)))
    .catch((error) => {
      throw new Error(`It cannot be read as an .xlsx workbook: ${messageOf(error)}`);
    });
  return sheets.map(({ sheet, data }) => ({
    name: sheet,
    rows: data
      .map((cells, index) => ({
        line: index + 1,
        cells: cells.map(textOf),
        exact: cells.map((cell) => typeof cell === "number"),
      }))
      .filter((row) => filledCells(row).length > 0),
  }));
}

const holdsTable = ({ rows }: Sheet): boolean => rows.filter((row) => filledCells(row).length > 1).length > 1;
const isNotes = ({ name }: Sheet): boolean => /^(notes?|read ?me|info|about|cover|instructions|contents)$/i.test(name);

export async function openWorkbook({ path, name, choices }: Origin, workshop: Workshop): Promise<Table> {
  workshop.report(`Reading ${name}`);
  const sheets = await readSheets(path);
  const names = sheets.map((each) => quoted(each.name)).join(", ");
  const wanted = choices.sheet?.normalize().toLowerCase();
  const used = sheets.filter(({ rows }) => rows.length > 0).sort((a, b) => Number(isNotes(a)) - Number(isNotes(b)));
  const sheet = wanted
    ? sheets.find((each) => each.name.normalize().toLowerCase() === wanted)
    : (used.find(holdsTable) ?? used[0] ?? sheets[0]);
  if (!sheet) throw new Error(`It has no sheet ${quoted(choices.sheet ?? "")}. Its sheets are ${names}.`);
  const layout = findLayout(sheet.rows.slice(0, HEAD_ROWS), choices, "row");
  const table = await tidyTable(() => [sheet.rows], layout, { name, choices, unit: "row" }, workshop);
  if (wanted || sheets.length === 1) return table;
  const text = `${name}: This is the sheet ${quoted(sheet.name)}, of ${names}. '${name}#NAME' reads another.`;
  return { ...table, remarks: [{ text }, ...table.remarks] };
}
