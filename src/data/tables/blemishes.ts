/**
 * What the texts of a large CSV file may need tidying for. Searching its bytes takes half the time of asking that of
 * each value in SQL, and serves every later query too. It may find what is not there, but it misses nothing.
 */
import { isAscii } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { remembered } from "./remembered.ts";
import type { Workshop } from "./table.ts";

const NARROW_SPACES = [..." \t\r\n"];
const WIDE_SPACES = [..."\u00a0\u2009\u202f\u3000"];
export const SPACES = [...NARROW_SPACES, ...WIDE_SPACES].join("");

/** It stays in the processor's cache from one search to the next. */
const PIECE_BYTES = 250_000;
/** The longest thing that is looked for: a space, a quote, and a delimiter of four bytes. */
const OVERLAP_BYTES = 6;
const PIECES_PER_TURN = 100;

export interface Blemishes {
  /** That a value may end with. A wide one may start it too. */
  spaces: string[];
  /** Letters may be spelled in more than one way. */
  isUnicode: boolean;
}

export const findBlemishes = remembered(search);

async function search(
  { path, name, delimiter }: { path: string; name: string; delimiter: string },
  { report }: Workshop,
): Promise<Blemishes> {
  const edges = [delimiter, "\n", "\r"];
  const spaces = new Set<string>();
  let [isUnicode, count] = [false, 0];
  report(`Checking ${name}`);
  for (const piece of piecesOf(path)) {
    for (const space of NARROW_SPACES) if (!spaces.has(space) && endsValue(space, edges, piece)) spaces.add(space);
    if (!isAscii(piece)) {
      isUnicode = true;
      for (const space of WIDE_SPACES) if (!spaces.has(space) && piece.includes(space)) spaces.add(space);
    }
    if (++count % PIECES_PER_TURN > 0) continue;
    await setImmediate();
    report(`Checking ${name}`);
  }
  return { spaces: [...spaces], isUnicode };
}

function endsValue(space: string, edges: string[], piece: Buffer): boolean {
  if (!piece.includes(space)) return false;
  const isBeforeEdge = (text: string): boolean => edges.some((edge) => piece.includes(text + edge));
  if (!edges.includes(space) && isBeforeEdge(space)) return true;
  return piece.includes(`${space}"`) && isBeforeEdge(`${space}"`);
}

/** Each overwrites the one before. The last ends with a line break, even if the file does not. */
function* piecesOf(path: string): Iterable<Buffer> {
  const buffer = Buffer.alloc(PIECE_BYTES + OVERLAP_BYTES);
  const file = openSync(path, "r");
  try {
    for (let start = 0, length = buffer.length; length === buffer.length; start += PIECE_BYTES) {
      length = readSync(file, buffer, { position: start });
      yield buffer.subarray(0, length + buffer.write("\n", length));
    }
  } finally {
    closeSync(file);
  }
}
