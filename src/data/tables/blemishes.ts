/**
 * What the values of a large CSV file may need checking for. Searching its bytes takes half the time of asking that of
 * each value in SQL, and serves every later query too. It may find what is not there, but it misses nothing.
 */
import { isAscii } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { remembered } from "./remembered.ts";
import type { Workshop } from "./table.ts";

/** Those that the careful way trims, but for two control characters. */
const NARROW_SPACES = " \t\r\n";
const WIDE_SPACES =
  "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";
export const SPACES = NARROW_SPACES + WIDE_SPACES;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

/** It stays in the processor's cache from one search to the next. */
const PIECE_BYTES = 250_000;
/** More than the longest thing that is looked for. */
const OVERLAP_BYTES = 8;
const PIECES_PER_TURN = 100;

export interface Blemishes {
  /** That a value may end with. A wide one may start it too. */
  spaces: string[];
  /** Letters may be spelled in more than one way. */
  isUnicode: boolean;
  /** A value may start as 007 does. */
  hasCodes: boolean;
}

export const findBlemishes = remembered(search);

async function search(
  { path, name, delimiter }: { path: string; name: string; delimiter: string },
  { report }: Workshop,
): Promise<Blemishes> {
  const edges = [delimiter, "\n", "\r"];
  const spaces = new Set<string>();
  let [isUnicode, hasCodes, count] = [false, false, 0];
  report(`Checking ${name}`);
  for (const piece of piecesOf(path)) {
    for (const space of NARROW_SPACES) if (!spaces.has(space) && endsValue(space, edges, piece)) spaces.add(space);
    if (!isAscii(piece.bytes)) {
      isUnicode = true;
      for (const space of WIDE_SPACES) if (piece.includes(space)) spaces.add(space);
    }
    hasCodes ||= [delimiter, "\n", '"', `${delimiter} `].some((opening) => startsCode(opening, piece));
    if (++count % PIECES_PER_TURN > 0) continue;
    await setImmediate();
    report(`Checking ${name}`);
  }
  return { spaces: [...spaces], isUnicode, hasCodes };
}

/** Most searches are spared, since a piece lacks one of their bytes altogether. */
class Piece {
  readonly #has = new Map<number, boolean>();

  constructor(readonly bytes: Buffer) {}

  includes(text: string): boolean {
    const needle = Buffer.from(text);
    const has = (byte: number): boolean => this.#has.getOrInsertComputed(byte, () => this.bytes.includes(byte));
    return needle.every(has) && this.bytes.includes(needle);
  }
}

function endsValue(space: string, edges: string[], piece: Piece): boolean {
  const isBeforeEdge = (text: string): boolean => edges.some((edge) => piece.includes(text + edge));
  if (!edges.includes(space) && isBeforeEdge(space)) return true;
  return piece.includes(`${space}"`) && isBeforeEdge(`${space}"`);
}

function startsCode(opening: string, piece: Piece): boolean {
  if (!piece.includes(opening)) return false;
  const [{ bytes }, zero] = [piece, Buffer.from(`${opening}0`)];
  for (let at = bytes.indexOf(zero); at >= 0; at = bytes.indexOf(zero, at + zero.length))
    if (isDigit(bytes[at + zero.length])) return true;
  return false;
}

const isDigit = (byte = 0): boolean => byte >= 0x30 && byte <= 0x39;

/** Each overwrites the one before. The last ends with a line break, even if the file does not. */
function* piecesOf(path: string): Iterable<Piece> {
  const buffer = Buffer.alloc(PIECE_BYTES + OVERLAP_BYTES);
  const file = openSync(path, "r");
  try {
    readSync(file, buffer, { length: BYTE_ORDER_MARK.length });
    const first = buffer.indexOf(BYTE_ORDER_MARK) === 0 ? BYTE_ORDER_MARK.length : 0;
    for (let start = first, length = buffer.length; length === buffer.length; start += PIECE_BYTES) {
      length = readSync(file, buffer, { position: start });
      yield new Piece(buffer.subarray(0, length + buffer.write("\n", length)));
    }
  } finally {
    closeSync(file);
  }
}
