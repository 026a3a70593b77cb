/** What the inline and the alternate surface write in the same way. */
import type { Frame } from "./frame.ts";
import { clip, widthOf } from "./text.ts";

const [BEGIN_FRAME, END_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];
const [HIDE_CURSOR, SHOW_CURSOR] = ["\x1b[?25l", "\x1b[?25h"];
export const ERASE_ROW = "\r\x1b[K";

/** One update, which the terminal shows all at once. The cursor stays hidden unless `out` ends with `showCaret`. */
export const synchronized = (out: string): string => BEGIN_FRAME + HIDE_CURSOR + out + END_FRAME;

/** In the cursor's row. */
export const showCaret = ({ column, isDrawn }: Required<Frame>["caret"]): string =>
  `\x1b[${column + 1}G${isDrawn ? "" : SHOW_CURSOR}`;

/** A row that wrapped would move all those below it. */
export const fitted = (rows: string[], columns: number): string[] =>
  rows.map((row) => (widthOf(row) > columns ? clip(row, columns) : row));

/** Turns the cursor's row from `old` into `row`. */
export function repaint(old: string | undefined, row: string): string {
  // Text streams in at a row's end. Plain ASCII there cannot join the character before it.
  const hasGrown = old && row.startsWith(old) && /^[ -~]/.test(row.slice(old.length));
  return hasGrown ? `\x1b[${widthOf(old) + 1}G${row.slice(old.length)}` : ERASE_ROW + row;
}
