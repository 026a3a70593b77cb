/** What a job has left in its output folder, as artifacts. Links are passed over, since a job could point one anywhere. */
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { extname, join, parse } from "node:path";
import type { Artifact } from "../protocol/artifacts.ts";
import { counted } from "../protocol/describe.ts";
import type { Plan } from "./plan.ts";
import { RESULT_NAME, type TablePreview } from "./sql.ts";

export const MOST_ARTIFACTS = 50;
const DEEPEST = 8;
const LONGEST_TABLE = 2500;
const OF_TABLE = /^(_SUCCESS$|_delta_log$|part-)|=/;
const TYPES: [Artifact["type"], RegExp][] = [
  ["table", /^\.(parquet|orc|avro|csv|tsv|json|jsonl|ndjson|xlsx)$/i],
  ["chart", /^\.(png|svg|jpe?g)$/i],
  ["log", /^\.log$/i],
];

export type Result = Omit<Artifact, "origin">;

/** If there are over `MOST_ARTIFACTS`, it gives one more than that. */
export function resultsOf({ output, title }: Plan, preview?: TablePreview): Result[] {
  if (!output || !existsSync(output.folder) || !lstatSync(output.folder).isDirectory()) return [];
  const path = output.folder;
  // A job may write a table straight into the folder.
  const own: Result[] = existsSync(join(path, "_SUCCESS"))
    ? [{ path, type: "table", title, bytes: bytesIn(path) }]
    : [];
  return [...own, ...resultsIn(path, "", 0)]
    .slice(0, MOST_ARTIFACTS + 1)
    .map((result) => (preview && parse(result.title).name === RESULT_NAME ? { ...result, title, preview } : result));
}

function resultsIn(root: string, folder: string, depth: number): Result[] {
  const entries = readdirSync(join(root, folder), { withFileTypes: true });
  const isWritten = entries.some(({ name }) => name === "_SUCCESS");
  return entries
    .filter(({ name }) => !/^[._]/.test(name) && !(isWritten && OF_TABLE.test(name)))
    .sort((a, b) => a.name.localeCompare(b.name))
    .slice(0, MOST_ARTIFACTS + 1)
    .flatMap((entry): Result[] => {
      const [title, path] = [join(folder, entry.name), join(root, folder, entry.name)];
      const type = TYPES.find(([, pattern]) => pattern.test(extname(title)))?.[0] ?? "report";
      if (entry.isFile()) return [{ path, type, title, bytes: lstatSync(path).size }];
      if (!entry.isDirectory() || depth >= DEEPEST) return [];
      const isTable = readdirSync(path).some((name) => OF_TABLE.test(name));
      return isTable ? [{ path, type: "table", title, bytes: bytesIn(path) }] : resultsIn(root, title, depth + 1);
    });
}

const bytesIn = (cwd: string): number =>
  [...new Bun.Glob("**").scanSync({ cwd, absolute: true })].reduce((sum, path) => sum + lstatSync(path).size, 0);

/** For the model. */
export function previewLines({ columns, rows, rowCount = rows.length }: TablePreview): string[] {
  const lineOf = (cells: (string | null)[]): string => cells.map((cell) => JSON.stringify(cell)).join(",");
  const heading = lineOf(columns.map(({ name }) => name));
  let room = LONGEST_TABLE - heading.length;
  const lines = rows.map(lineOf).filter((line) => {
    room -= line.length;
    return room >= 0;
  });
  const part = lines.length < rowCount ? `, of which these are the first ${lines.length}` : "";
  return [`The result has ${counted(rowCount, "row")}${part}. Long cells are cut.`, heading, ...lines];
}
