/** Gives a text file as plain UTF-8, which takes a copy if it is gzipped or in another encoding. */
import type { Origin, Workshop } from "./table.ts";
import { writeScratch } from "./tidy.ts";

const MARKS: Record<string, string | undefined> = { fffe: "utf-16le", feff: "utf-16be" };

export const NOT_UTF8 =
  "It is not UTF-8. Name its encoding after the file's name, as in #encoding=windows-1252, or save it as UTF-8.";

export async function* decoded(bytes: AsyncIterable<Uint8Array>, encoding?: string): AsyncIterable<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of bytes) {
      decoder ??= new TextDecoder((MARKS[chunk.subarray(0, 2).toHex()] ?? encoding) as Bun.Encoding, { fatal: true });
      yield decoder.decode(chunk, { stream: true });
    }
    yield decoder?.decode() ?? "";
  } catch (error) {
    const isUndecodable = (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw isUndecodable && !encoding ? new Error(NOT_UTF8) : error;
  }
}

export async function unpack({ path, choices }: Origin, workshop: Workshop, keepsMark: boolean): Promise<string> {
  const file = Bun.file(path);
  const start = (await file.slice(0, 2).bytes()).toHex();
  const isZipped = start === "1f8b";
  if (!isZipped && !MARKS[start] && !choices.encoding && (keepsMark || start !== "efbb")) return path;
  const key = JSON.stringify([path, choices.encoding]);
  const known = workshop.unpacked.get(key);
  if (known) return known;
  const bytes = isZipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const copy = await writeScratch(decoded(bytes, choices.encoding), workshop);
  workshop.unpacked.set(key, copy);
  return copy;
}
