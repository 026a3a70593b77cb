/**
 * Draws in the terminal's normal screen. Finished lines are written once and scroll into its own scrollback. Below them
 * is a live area, shorter than the window, of which only the changed rows are written again. It uses relative moves
 * alone, never erases scrollback and sets no scroll region.
 */
import { type Frame, lastRows } from "./frame.ts";
import { breakAt, clip, widthOf } from "./text.ts";
import type { Size } from "./tty.ts";

const [BEGIN_FRAME, END_FRAME] = ["\x1b[?2026h", "\x1b[?2026l"];
const [HIDE_CURSOR, SHOW_CURSOR] = ["\x1b[?25l", "\x1b[?25h"];
const ERASE_ROW = "\r\x1b[K";
/** From the second column, because tmux copies the screen into scrollback when it is erased from its very start. */
const ERASE_DOWN = `\x1b[2G\x1b[J${ERASE_ROW}`;

export class InlineSurface {
  #shown: Frame = { rows: [] };
  #size?: Size;
  /** Where the terminal's cursor is, counted from the top of the live area. */
  #row = 0;

  /** Returns what to write to the terminal: nothing, if nothing has changed. A finished line may be of any width. */
  draw(finished: string[], live: Frame, size: Size): string {
    const { rows: unclipped, caret } = lastRows(live, Math.max(1, size.rows - 1));
    const rows = unclipped.map((row) => (widthOf(row) > size.columns ? clip(row, size.columns) : row));

    let out = this.#eraseIfResized(size) + this.#finish(finished);
    const old = this.#shown.rows;
    rows.forEach((row, index) => {
      if (row !== old[index]) out += this.#moveTo(index) + repaint(old[index], row);
    });
    if (rows.length < old.length) out += this.#moveTo(rows.length) + ERASE_DOWN;
    if (!out && Bun.deepEquals(caret, this.#shown.caret)) return "";

    out += this.#moveTo(caret?.row ?? 0) + (caret ? `\x1b[${caret.column + 1}G${SHOW_CURSOR}` : "\r");
    this.#shown = { rows, caret };
    return BEGIN_FRAME + HIDE_CURSOR + out + END_FRAME;
  }

  #finish(lines: string[]): string {
    // A line often finishes just as it was shown, and then only has to be left where it is.
    let kept = 0;
    while (kept < lines.length && lines[kept] === this.#shown.rows[kept]) kept++;
    this.#row -= kept;
    this.#shown = { ...this.#shown, rows: this.#shown.rows.slice(kept) };
    if (kept === lines.length) return kept > 0 ? this.#moveTo(0) : "";
    return `${this.#erase()}${lines.slice(kept).join("\r\n")}\r\n`;
  }

  #eraseIfResized(size: Size): string {
    const before = this.#size ?? size;
    this.#size = size;
    if (size.columns === before.columns && size.rows === before.rows) return "";
    // The terminal has wrapped the rows that no longer fit. Some do not wrap the cursor's own, so that one is not counted.
    const above = this.#shown.rows.slice(0, this.#row);
    this.#row = above.reduce((count, row) => count + breakAt(row, size.columns).length, 0);
    return this.#erase();
  }

  #erase(): string {
    this.#shown = { rows: [] };
    return this.#moveTo(0) + ERASE_DOWN;
  }

  #moveTo(row: number): string {
    const distance = row - this.#row;
    this.#row = row;
    // A line feed, unlike a cursor move, makes room at the bottom of the window.
    return distance < 0 ? `\x1b[${-distance}A` : "\n".repeat(distance);
  }
}

function repaint(old: string | undefined, row: string): string {
  // Text streams in at a row's end. Plain ASCII there cannot join the character before it.
  const hasGrown = old && row.startsWith(old) && /^[ -~]/.test(row.slice(old.length));
  return hasGrown ? `\x1b[${widthOf(old) + 1}G${row.slice(old.length)}` : ERASE_ROW + row;
}
