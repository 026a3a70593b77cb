/**
 * What the user has typed in a project: a JSON string a line, in numbered files. A file is only ever appended to, and
 * deleted once two newer ones exist, so several Tillers need no lock.
 */
import { appendFile, mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { looksSecret } from "../core/secrets.ts";
import { type Places, projectKey } from "./places.ts";

const MOST_ENTRIES = 1000;
const LARGEST_ENTRY_BYTES = 100_000;
const FULL_FILE_BYTES = 500_000;
const KEPT_FILES = 2;

/** Newest first, each once. What cannot be read is left out. */
export async function loadHistory(places: Places): Promise<string[]> {
  const folder = folderOf(places);
  const reads = (await fileNumbers(folder)).slice(0, KEPT_FILES).map(async (number) => {
    const end = Bun.file(fileOf(folder, number)).slice(-2 * FULL_FILE_BYTES);
    return (await end.text().catch(() => "")).split("\n").reverse().flatMap(parseEntry);
  });
  return [...new Set((await Promise.all(reads)).flat())].slice(0, MOST_ENTRIES);
}

/** Says whether it was kept: not if it starts with a space, looks like a secret, is huge or cannot be written. */
export async function addToHistory(places: Places, text: string, knownSecrets: string[]): Promise<boolean> {
  // The line end comes first, so that a line torn by a crash cannot spoil the next.
  const line = `\n${JSON.stringify(text)}`;
  if (!text.trim() || text.startsWith(" ") || Buffer.byteLength(line) > LARGEST_ENTRY_BYTES) return false;
  if (looksSecret(text, knownSecrets)) return false;
  return append(folderOf(places), line).then(
    () => true,
    () => false,
  );
}

async function append(folder: string, line: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const numbers = await fileNumbers(folder);
  const [newest = 1] = numbers;
  const current = Bun.file(fileOf(folder, newest)).size < FULL_FILE_BYTES ? newest : newest + 1;
  await appendFile(fileOf(folder, current), line, { mode: 0o600 });
  for (const old of numbers.filter((number) => number <= current - KEPT_FILES)) {
    await rm(fileOf(folder, old), { force: true });
  }
}

const folderOf = (places: Places): string => join(places.dataFolder, "history", projectKey(places));

const fileOf = (folder: string, number: number): string => join(folder, `${number}.jsonl`);

/** Newest first. */
async function fileNumbers(folder: string): Promise<number[]> {
  const names = await readdir(folder).catch(() => []);
  const numbers = names.filter((name) => /^\d+\.jsonl$/.test(name)).map((name) => Number.parseInt(name, 10));
  return numbers.sort((a, b) => b - a);
}

function parseEntry(line: string): string[] {
  try {
    const entry: unknown = JSON.parse(line);
    return typeof entry === "string" ? [entry] : [];
  } catch {
    return [];
  }
}
