/** A tape is JSON lines: a header, then one update a line, with the milliseconds since recording began. */
import type { Update } from "../protocol/events.ts";

export const TAPE_VERSION = 1;
export const LARGEST_TAPE_BYTES = 100_000_000;
export const LONGEST_HEADER_BYTES = 4096;

export interface Header {
  type: "tiller-tape";
  version: number;
  sessionId: string;
}

/** A delta is written only once it is known to hold no secret, so lines are not always in the order of their times. */
export interface Timed {
  ms: number;
  update: Update;
}

/** Undefined if the file is not a tape, of any version. */
export async function readHeader(path: string): Promise<Header | undefined> {
  const [line = ""] = (await Bun.file(path).slice(0, LONGEST_HEADER_BYTES).text()).trimStart().split("\n");
  try {
    const { type, version, sessionId } = JSON.parse(line);
    return type === "tiller-tape" ? { type, version, sessionId: String(sessionId) } : undefined;
  } catch {
    return undefined;
  }
}
