/**
 * Draws in the terminal's normal screen. Finished lines are written once and scroll into its own scrollback. Below them
 * is a live area, shorter than the window, of which only the changed rows are written again. It uses relative moves
 * alone, never erases scrollback and sets no scroll region.
 */
import { ERASE_ROW, fitted, repaint, showCaret, synchronized } from "./drawing.ts";
import { type Frame, lastRows } from "./frame.ts";
import { breakAt, widthOf } from "./text.ts";
import type { Size } from "./tty.ts";

/** From the second column, because tmux copies the screen into scrollback when it is erased from its very start. */
const ERASE_DOWN = `\x1b[2G\x1b[J${ERASE_ROW}`;
const IMAGE = /\x1b(_G|\]1337)/;

export class InlineSurface {
  #shown: Frame = { rows: [] };
  #size?: Size;
  /** Where the terminal's cursor is, counted from the top of the live area. */
  #row = 0;

  /** Returns what to write to the terminal: nothing, if nothing has changed. A finished line may be of any width. */
  draw(finished: string[], live: Frame, size: Size): string {
    const { rows: unclipped, caret } = lastRows(live, Math.max(1, size.rows - 1));
    const rows = fitted(unclipped, size.columns);
    const shownCaret = this.#shown.caret;

    let out = this.#eraseIfResized(size);
    const isOneRow = (line: string): boolean => widthOf(line) <= size.columns && !IMAGE.test(line);
    if (finished.length + rows.length <= size.rows && finished.every(isOneRow)) {
      // A line often finishes just as it was shown, and then only has to be left where it is.
      out += this.#change([...finished, ...rows]) + this.#moveTo(Math.max(this.#row, finished.length));
      this.#row -= finished.length;
    } else {
      out += `${this.#erase()}${finished.join("\r\n")}\r\n${this.#change(rows)}`;
    }
    this.#shown = { rows, caret };
    if (!out && Bun.deepEquals(caret, shownCaret)) return "";
    return synchronized(out + this.#moveTo(caret?.row ?? 0) + (caret ? showCaret(caret) : "\r"));
  }

  /** Turns the live area into `rows`. */
  #change(rows: string[]): string {
    let old = this.#shown.rows;
    let out = "";
    const growth = rows.length - old.length;
    const lastChanged = old.findLastIndex((row, index) => row !== rows[index + growth]);
    if (growth > 0 && lastChanged < old.length - 1) {
      // The rows at the bottom, such as an editor, are pushed down rather than written again.
      out += `${this.#moveTo(rows.length - 1)}${this.#moveTo(lastChanged + 1)}\x1b[${growth}L`;
      old = old.toSpliced(lastChanged + 1, 0, ...Array<string>(growth).fill(""));
    }
    rows.forEach((row, index) => {
      if (row !== old[index]) out += this.#moveTo(index) + repaint(old[index], row);
    });
    return growth < 0 ? out + this.#moveTo(rows.length) + ERASE_DOWN : out;
  }

  #eraseIfResized(size: Size): string {
    const before = this.#size ?? size;
    this.#size = size;
    if (size.columns === before.columns && size.rows === before.rows) return "";
    // The terminal has wrapped the rows that no longer fit. Some do not wrap the cursor's own, so that one is not counted.
    const above = this.#shown.rows.slice(0, this.#row);
    this.#row = above.reduce((count, row) => count + breakAt(Bun.stripANSI(row), size.columns).length, 0);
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
