/** What Spark leaves unsaid of the files that it writes: whether they are all there, and how its CSV is to be read. */
import { createReadStream, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Source } from "../messages.ts";
import { remembered } from "./remembered.ts";
import type { Origin, Part, Remark, Workshop } from "./table.ts";
import { isValue } from "./values.ts";

const PART = /(^|\/)part-\d{5}[^/]*$/;
const WRITE_ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}(?=[^/]*$)/;
const UNNAMED = /^column\d+$/m;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const PIECE_BYTES = 1_000_000;
const FIELD_ENDS = Buffer.from(",;|\t\r\n");

export const DOUBT_OVER_HEADER =
  "The first row of each of Spark's parts is taken for a header. If it is data, add #header=0 to the name.";

/** A part is no spreadsheet: each row is data, the decimal mark is a point, and plain text has no header. */
export function withSparkChoices(origin: Origin): Origin {
  if (!PART.test(origin.name)) return origin;
  const header = /\.txt(\.gz)?$/.test(origin.name) ? "0" : undefined;
  return { ...origin, choices: { isPart: true, rows: "all", decimal: "point", header, ...origin.choices } };
}

/** Above any partitions, and above the parts that are not yet in place. */
const tableFolderOf = (path: string): string =>
  dirname(path.replace(/(\/_temporary\/.*|(\/[^/=]+=[^/]*)+\/[^/]*)$/, "/part"));

/** A write makes _temporary first, and _SUCCESS last. One that appends finds an earlier _SUCCESS. */
export function doubtsOverWrites({ files }: Source): Remark[] {
  const timeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return [...Map.groupBy(files, ({ path }) => tableFolderOf(path))]
    .filter(([folder]) => timeOf(join(folder, "_temporary")) > timeOf(join(folder, "_SUCCESS")))
    .map(([folder, [first]]) => ({
      text: `${tableFolderOf(first?.name ?? folder)} may be incomplete: it has a _temporary folder and no later _SUCCESS, so a write to it was stopped or is still running.`,
    }));
}

/** The parts that have no header. One write gives all its parts the same header, or none. */
export function withoutHeader(origins: Origin[], parts: Part[]): Set<Origin> {
  const sparks = origins
    .map((origin, at) => ({ origin, columns: parts[at]?.columns ?? [] }))
    .filter(({ origin }) => origin.choices.isPart && !origin.choices.header)
    .map((each) => ({ ...each, names: each.columns.map(({ name }) => name).join("\n") }));
  const alike = Map.groupBy(sparks, ({ names }) => names);
  if (alike.size < 2) return new Set();
  const writes = Map.groupBy(sparks, ({ origin }) => WRITE_ID.exec(origin.name)?.[0] ?? tableFolderOf(origin.path));
  // A write of one part may have a header of its own, which shows as names over values.
  const isBare = ({ names, columns }: (typeof sparks)[number]): boolean =>
    alike.get(names)?.length === 1 && (columns.every(({ type }) => type === "VARCHAR") || UNNAMED.test(names));
  const bare = [...writes.values()].filter((write) =>
    write.length === 1 ? write.every(isBare) : write.some(({ names }) => names !== write[0]?.names),
  );
  return new Set(bare.flat().map(({ origin }) => origin));
}

/** Spark writes no header unless it is told to, and only a word above numbers or dates shows that it was. */
export function remarksOnHeader(origins: Origin[], parts: Part[]): Remark[] {
  const judged = parts.filter((_, at) => origins[at]?.choices.isPart && !origins[at].choices.header);
  const bare = judged.find(({ columns }) => columns.every(({ name }) => UNNAMED.test(name)));
  const named = judged.flatMap(({ columns }) => columns).filter(({ name }) => !UNNAMED.test(name));
  const isProven = named.some(({ name, type }) => type !== "VARCHAR" && !isValue(name));
  const texts = [
    ...(bare
      ? [`Parts such as ${bare.name} are read with no header. If they have one, add #header=1 to the name.`]
      : []),
    ...(named.length > 0 && !isProven ? [DOUBT_OVER_HEADER] : []),
  ];
  return texts.map((text) => ({ text }));
}

/** Whether a file has \" or \\ between quotes, and keeps to that way throughout. Spark can be told to write another. */
export const escapesWithBackslash = remembered(async ({ path, name }: Origin, { report }: Workshop) => {
  async function* pieces(): AsyncIterable<Buffer> {
    for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
      report(`Checking ${name}`);
      yield piece;
    }
  }
  for await (const piece of pieces()) if (piece.includes(BACKSLASH)) return keepsToBackslashes(pieces());
  return false;
});

async function keepsToBackslashes(pieces: AsyncIterable<Buffer>): Promise<boolean> {
  let place: "outside" | "inside" | "escaped" | "closed" = "outside";
  let hasEscape = false;
  for await (const piece of pieces)
    for (const byte of piece) {
      if (place === "outside") place = byte === QUOTE ? "inside" : place;
      else if (place === "inside") place = byte === QUOTE ? "closed" : byte === BACKSLASH ? "escaped" : place;
      else if (place === "closed" && FIELD_ENDS.includes(byte)) place = "outside";
      else if (place === "escaped" && (byte === QUOTE || byte === BACKSLASH)) [place, hasEscape] = ["inside", true];
      else return false;
    }
  return hasEscape && (place === "outside" || place === "closed");
}
