/**
 * Remembers what a file parsed to, since loading a parser and a schema would be a quarter of Tiller's launch time. An
 * entry counts only for the very same text and build, so it can never differ from parsing again.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Places } from "./places.ts";

/** What `parse` gives must survive JSON. If it throws, nothing is remembered. */
export async function parseOnce<T>(places: Places, path: string, text: string, parse: () => Promise<T>): Promise<T> {
  const folder = join(places.dataFolder, "checked");
  const file = join(folder, Bun.hash(path).toString(16));
  const key = Bun.SHA256.hash(`${BUILD_ID}\0${text}`, "hex");
  try {
    const entry: { key: string; value: T } = JSON.parse(readFileSync(file, "utf8"));
    if (entry.key === key) return entry.value;
  } catch {
    // Missing or half written.
  }
  const json = JSON.stringify({ key, value: await parse() });
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, json, { mode: 0o600 });
  } catch {
    // The next launch parses again.
  }
  return JSON.parse(json).value;
}
