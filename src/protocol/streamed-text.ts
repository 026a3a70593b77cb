/**
 * Text that grows at its end. It is an immutable chain of pieces, newest first, so that adding to it and reading what
 * is new both cost only what is new.
 */
export interface StreamedText {
  /** Where `text` starts in the whole. */
  readonly start: number;
  readonly text: string;
  readonly earlier?: StreamedText;
}

const PIECE_LENGTH = 1024;

export const NO_TEXT: StreamedText = { start: 0, text: "" };

export const lengthOf = (streamed: StreamedText): number => streamed.start + streamed.text.length;

/** Adds the part of `text` that is new. Text that would leave a gap is ignored. */
export function extend(streamed: StreamedText, offset: number, text: string): StreamedText {
  const length = lengthOf(streamed);
  if (offset > length || offset + text.length <= length) return streamed;
  const fresh = text.slice(length - offset);
  if (streamed.text.length < PIECE_LENGTH) return { ...streamed, text: streamed.text + fresh };
  return { start: length, text: fresh, earlier: streamed };
}

/** Like `extend`, but keeps only the last `limit` units, and jumps over a gap. */
export function extendTail(streamed: StreamedText, offset: number, text: string, limit: number): StreamedText {
  const end = offset + text.length;
  if (end <= lengthOf(streamed)) return streamed;
  const before = offset > lengthOf(streamed) ? "" : streamed.text;
  const tail = (before + text.slice(Math.max(0, lengthOf(streamed) - offset))).slice(-limit);
  return { start: end - tail.length, text: tail };
}

/** All that is kept from `offset` on. */
export function textFrom(streamed: StreamedText, offset = 0): string {
  const pieces: string[] = [];
  for (let piece: StreamedText | undefined = streamed; piece && lengthOf(piece) > offset; piece = piece.earlier) {
    pieces.push(piece.text.slice(Math.max(0, offset - piece.start)));
  }
  return pieces.reverse().join("");
}
