/**
 * Draws in the terminal's normal screen. Finished lines are written once and scroll into its own scrollback. Below them
 * is a live area, shorter than the window, of which only the changed rows are written again. It uses relative moves
 * alone, never erases scrollback and sets no scroll region.
 */
import { ERASE_ROW, fitted, repaint, showCaret, synchronized } from "./drawing.ts";
import { type Frame, lastRows } from "./frame.ts";
import { breakAt } from "./text.ts";
import type { Size } from "./tty.ts";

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
    const rows = fitted(unclipped, size.columns);

    let out = this.#eraseIfResized(size) + this.#finish(finished);
    const old = this.#shown.rows;
    rows.forEach((row, index) => {
      if (row !== old[index]) out += this.#moveTo(index) + repaint(old[index], row);
    });
    if (rows.length < old.length) out += this.#moveTo(rows.length) + ERASE_DOWN;
    if (!out && Bun.deepEquals(caret, this.#shown.caret)) return "";

    out += this.#moveTo(caret?.row ?? 0) + (caret ? showCaret(caret) : "\r");
    this.#shown = { rows, caret };
    return synchronized(out);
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
