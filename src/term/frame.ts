/** Rows to draw, none wider than the window, and where the caret is among them, if anywhere. */
export interface Frame {
  rows: string[];
  /** The terminal's cursor is parked even at a caret that `isDrawn`, hidden, for input methods to find. */
  caret?: { row: number; column: number; isDrawn?: boolean };
}

/** One below the other. The last caret wins. */
export function stack(...parts: (Frame | string[])[]): Frame {
  const stacked: Frame = { rows: [] };
  for (const part of parts) {
    const { rows, caret }: Frame = Array.isArray(part) ? { rows: part } : part;
    if (caret) stacked.caret = { ...caret, row: caret.row + stacked.rows.length };
    stacked.rows.push(...rows);
  }
  return stacked;
}

/** Drops rows from the top until the rest fit, or from the bottom where that keeps the caret in sight. */
export function lastRows({ rows, caret }: Frame, count: number): Frame {
  const dropped = Math.min(Math.max(0, rows.length - count), caret?.row ?? Infinity);
  return { rows: rows.slice(dropped, dropped + count), caret: caret && { ...caret, row: caret.row - dropped } };
}
