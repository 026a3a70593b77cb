/**
 * Draws on the alternate screen, which its owner enters and leaves. A frame is the whole window, of which only the
 * changed rows are written again. It never scrolls, and never erases more than a row, which some terminals would copy
 * into scrollback.
 */
import { fitted, repaint, showCaret, synchronized } from "./drawing.ts";
import { type Frame, lastRows } from "./frame.ts";
import type { Size } from "./tty.ts";

export class AlternateSurface {
  #shown: Frame = { rows: [] };
  #size?: Size;

  /** Returns what to write to the terminal: nothing, if nothing has changed. */
  draw(frame: Frame, size: Size): string {
    // Terminals differ in what a resize leaves on this screen.
    if (!Bun.deepEquals(size, this.#size)) this.#shown = { rows: [] };
    this.#size = size;

    const { rows: given, caret } = lastRows(frame, size.rows);
    const rows = fitted(
      Array.from({ length: size.rows }, (_, index) => given[index] ?? ""),
      size.columns,
    );
    const old = this.#shown;
    this.#shown = { rows, caret };
    const out = rows.map((row, index) =>
      row === old.rows[index] ? "" : moveTo(index) + repaint(old.rows[index], row),
    );
    if (!out.some(Boolean) && Bun.deepEquals(caret, old.caret)) return "";
    return synchronized(out.join("") + (caret ? moveTo(caret.row) + showCaret(caret) : moveTo(size.rows - 1)));
  }
}

const moveTo = (row: number): string => `\x1b[${row + 1}H`;
