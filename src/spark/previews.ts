/** A little of each of a job's first results. One that cannot be read in good time is listed without it. */
import { isFolder } from "../core/paths.ts";
import { Engine } from "../data/engine.ts";
import { LARGEST_PICTURE_BYTES, PREVIEW_ROWS, previewOf } from "../data/preview.ts";
import { holdsDeletedRows } from "../data/sources.ts";
import { DOUBT_OVER_HEADER } from "../data/tables/spark-output.ts";
import type { Preview } from "../protocol/artifacts.ts";
import type { Result } from "./results.ts";

const MOST_PREVIEWS = 10;
const PATIENCE_MS = 5000;
const TEXT_BYTES = 2000;

export async function withPreviews(results: Result[]): Promise<Result[]> {
  const [engine, signal] = [new Engine(), AbortSignal.timeout(PATIENCE_MS)];
  const shown: Result[] = [];
  for (const result of results.slice(0, MOST_PREVIEWS)) {
    const preview = result.preview ?? (await glimpse(result, engine, signal).catch(() => undefined));
    shown.push({ ...result, preview });
  }
  await engine.close();
  return [...shown, ...results.slice(MOST_PREVIEWS)];
}

async function glimpse(
  { path, type, bytes }: Result,
  engine: Engine,
  signal: AbortSignal,
): Promise<Preview | undefined> {
  if (type === "table") return firstRows(path, engine, signal);
  if (/\.(md|txt|log)$/i.test(path)) return { kind: "text", text: await firstLines(Bun.file(path)) };
  if (!/\.png$/i.test(path) || bytes > LARGEST_PICTURE_BYTES) return undefined;
  const data = (await Bun.file(path).bytes()).toBase64();
  return { kind: "chart", points: [], pointCount: 0, picture: { type: "image", mediaType: "image/png", data } };
}

/** Only whole ones, since a secret that is cut would not be masked. */
async function firstLines(file: Bun.BunFile): Promise<string> {
  const text = await file.slice(0, TEXT_BYTES).text();
  return file.size > TEXT_BYTES ? text.slice(0, text.lastIndexOf("\n") + 1) : text;
}

async function firstRows(path: string, engine: Engine, signal: AbortSignal): Promise<Preview | undefined> {
  if (holdsDeletedRows(path)) return undefined;
  const paths = isFolder(path) ? [...new Bun.Glob("**/part-*").scanSync({ cwd: path, absolute: true })].sort() : [path];
  const source = { given: "result", choices: [], files: paths.map((each) => ({ path: each, name: each })) };
  const answer = await engine.run({ sql: "from result", mostRows: PREVIEW_ROWS }, [source], { signal });
  // A preview has no room for the note, so it gives no count that may be short.
  return previewOf({ ...answer, rowCount: answer.notes.includes(DOUBT_OVER_HEADER) ? undefined : answer.rowCount });
}
