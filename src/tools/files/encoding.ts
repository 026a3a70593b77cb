/**
 * A file's bytes as text, and changes to that text as bytes. Every offset in the text has an exact offset in the
 * bytes, so a change copies all else unread and no encoding is ever guessed.
 */
import { ToolError } from "../../core/tool.ts";
import type { Splice } from "../matching/splices.ts";

type Unicode = "utf-8" | "utf-16le" | "utf-16be";

export interface TextFile {
  bytes: Buffer;
  /** In an unknown encoding, each byte is one character: itself if it is ASCII, else U+FFFD. */
  encoding: Unicode | "unknown";
  bomLength: number;
  /** Without the byte order mark. */
  text: string;
}

const BOMS: [Unicode, Buffer][] = [
  ["utf-8", Buffer.of(0xef, 0xbb, 0xbf)],
  ["utf-16le", Buffer.of(0xff, 0xfe)],
  ["utf-16be", Buffer.of(0xfe, 0xff)],
];
const BINARY_SNIFF_BYTES = 8000;
/** Shift-JIS, GBK, GB18030 and Big5 go on with such bytes after one that is not ASCII. */
const POSSIBLE_TRAIL_BYTE = /^\uFFFD[0-9@-~\uFFFD]/;

/** What the first bytes of a file claim it to be. */
export function declaredEncoding(start: Buffer): { encoding: Unicode; bomLength: number } {
  const [encoding, bom] = BOMS.find(([, bom]) => bom.equals(start.subarray(0, bom.length))) ?? ["utf-8", []];
  return { encoding, bomLength: bom.length };
}

/** It drops one byte order mark. */
export const decoderFor = (start: Buffer): TextDecoder =>
  new TextDecoder(declaredEncoding(start).encoding as Bun.Encoding);

export const isBinary = (start: Buffer): boolean =>
  decoderFor(start).decode(start.subarray(0, BINARY_SNIFF_BYTES)).includes("\0");

export function decode(bytes: Buffer): TextFile {
  const { encoding, bomLength } = declaredEncoding(bytes);
  const body = bytes.subarray(bomLength);
  const text = decoderFor(bytes).decode(bytes);
  const isLossy = encoding === "utf-8" && text.includes("\uFFFD") && !body.equals(Buffer.from(text));
  if (!isLossy) return { bytes, encoding, bomLength, text };
  return { bytes, encoding: "unknown", bomLength, text: body.toString("latin1").replace(/[\x80-\xff]/g, "\uFFFD") };
}

/** `splices` are in order and do not overlap. */
export function applySplices(file: TextFile, splices: Splice[]): Buffer {
  const pieces = [file.bytes.subarray(0, file.bomLength)];
  let offset = 0;
  let byteOffset = file.bomLength;
  const advanceTo = (next: number): Buffer => {
    assertCharacterStart(file, next);
    const from = byteOffset;
    byteOffset += byteLength(file, file.text.slice(offset, next));
    offset = next;
    return file.bytes.subarray(from, byteOffset);
  };
  for (const { start, end, text } of splices) {
    pieces.push(advanceTo(start), encode(file, text));
    advanceTo(end);
  }
  return Buffer.concat([...pieces, file.bytes.subarray(byteOffset)]);
}

/** A whole new text, in the file's encoding and with the line end that most of its lines have. */
export function rewrite(file: TextFile, content: string): Buffer {
  const count = (lineEnd: string): number => file.text.split(lineEnd).length - 1;
  const text = count("\r\n") * 2 > count("\n") ? content.replace(/\r?\n/g, "\r\n") : content;
  const bom = file.bytes.subarray(0, file.bomLength);
  return Buffer.concat([bom, encode(file, bom.length ? text.replace(/^\uFEFF/, "") : text)]);
}

function byteLength({ encoding }: TextFile, text: string): number {
  if (encoding === "unknown") return text.length;
  return encoding === "utf-8" ? Buffer.byteLength(text) : text.length * 2;
}

function encode({ encoding }: TextFile, text: string): Buffer {
  switch (encoding) {
    case "utf-8":
      return Buffer.from(text);
    case "utf-16le":
      return Buffer.from(text, "utf16le");
    case "utf-16be":
      return Buffer.from(text, "utf16le").swap16();
    case "unknown":
      assertAscii(text);
      return Buffer.from(text);
  }
}

function assertAscii(text: string): void {
  const [character] = /[^\0-\x7f]/u.exec(text) ?? [];
  if (!character) return;
  const advice =
    character === "\uFFFD"
      ? "U+FFFD only stands for bytes that could not be shown, and writing it would destroy them. Edit around them"
      : `"${character}" cannot be written to it. Use ASCII, such as an escape sequence, or convert the file first`;
  throw new ToolError(`Nothing was changed. The file is not UTF-8 and its encoding is unknown, so ${advice}.`);
}

function assertCharacterStart({ encoding, text }: TextFile, offset: number): void {
  if (encoding !== "unknown" || offset === 0 || !POSSIBLE_TRAIL_BYTE.test(text.slice(offset - 1, offset + 1))) return;
  throw new ToolError(
    "Nothing was changed. The file is not UTF-8, and this change starts or ends right after a byte that is not " +
      "ASCII, where it could split a character in two. Leave that text as it is, or replace the whole word.",
  );
}
