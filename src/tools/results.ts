/** Wording and sizing of what tools hand back. No cut here splits a character. */
import { counted } from "../protocol/describe.ts";
import type { ToolResult } from "../protocol/events.ts";

const MAX_RESULT_BYTES = 50_000;
/** What is left of a result once there is room for its notes. */
export const MAX_BODY_BYTES = MAX_RESULT_BYTES - 2000;
const MAX_NOTE_LENGTH = 400;
export const MAX_LINE_LENGTH = 2000;

export function textResult(text: string, summary: string, status: ToolResult["status"] = "ok"): ToolResult {
  return { status, content: [{ type: "text", text }], summary };
}

/** Tiller's own remarks stand in brackets, apart from what a file or a command said. */
export function withNotes(body: string, notes: string[]): string {
  return [body, ...notes.map((note) => `[${cutLine(note, MAX_NOTE_LENGTH)}]`)].filter(Boolean).join("\n");
}

export function sizeInWords(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1000)} kB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}

/** Moves an offset back, if it points between the halves of a surrogate pair. */
export const characterStart = (text: string, offset: number): number =>
  (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset - 1 : offset;

export function cutLine(line: string, maxLength = MAX_LINE_LENGTH): string {
  return line.length > maxLength ? `${line.slice(0, characterStart(line, maxLength))}… [line cut]` : line;
}

/** The gutter is not a tab, which models would take for part of the indentation. */
export const numberedLine = (number: number, line: string): string => `${number}│${cutLine(line)}`;

/** Takes lines for as long as they fit. */
export class Page {
  readonly lines: string[] = [];
  /** A line has been turned away. */
  isCut = false;
  #bytes = 0;

  constructor(readonly maxLines: number) {}

  add(line: string): boolean {
    this.#bytes += Buffer.byteLength(line) + 1;
    this.isCut ||= this.lines.length === this.maxLines || this.#bytes > MAX_BODY_BYTES;
    if (!this.isCut) this.lines.push(line);
    return !this.isCut;
  }

  get text(): string {
    return this.lines.join("\n");
  }
}

/** The first of `lines`, with a note if there were more. */
export function excerpt(lines: string[], maxLines: number): string {
  const page = new Page(maxLines);
  lines.every((line) => page.add(line));
  return withNotes(page.text, page.isCut ? [`${lines.length - page.lines.length} more not shown.`] : []);
}
