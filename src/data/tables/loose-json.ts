/** JSON as people edit and paste it: with comments, a comma after the last record, or a code fence around it. */
import { stripComments } from "jsonc-parser";
import type { Workshop } from "./table.ts";
import { writeScratch } from "./tidy.ts";
import { decoded } from "./unpack.ts";

/** It is read into memory whole, and nobody edits a larger one by hand. */
const LARGEST_BYTES = 50_000_000;
/** A comment that is never closed takes this with it, as it does the records that follow. */
const END = "\n0";

/** Resolves with the path of a copy without them, or with nothing if it has none. */
export async function strictCopy(path: string, workshop: Workshop): Promise<string | undefined> {
  const file = Bun.file(path);
  if (file.size > LARGEST_BYTES) return undefined;
  const text = (await Array.fromAsync(decoded(file.stream()))).join("").trim();
  const bare = stripComments(text.replace(/^```\w*\r?\n(.*)\n```$/s, "$1") + END);
  if (!bare.endsWith(END)) return undefined;
  const strict = bare
    .slice(0, -END.length)
    .trimEnd()
    .replace(/,\s*\]$/, "]");
  return strict === text ? undefined : writeScratch([strict], workshop);
}
