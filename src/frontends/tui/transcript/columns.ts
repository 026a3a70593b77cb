/** Text set side by side in one row. */
import { clip, widthOf } from "../../../term/text.ts";

const ERASE_TO_EDGE = "\x1b[K";
const SHADE_END = "\x1b[49m";

/** One text at each end of the row. The right one goes if there is no room for both. */
export function ends(left: string, right: string, width: number): string {
  const gap = width - widthOf(left) - widthOf(right);
  return gap > 0 ? left + " ".repeat(gap) + right : clip(left, width);
}

/** Cuts plain text at its start, for when its end says the most. */
export function keepEnd(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  return width < 2 ? "…" : `…${Bun.sliceAnsi(text, 1 - width)}`;
}

/** Fills a row to exactly `width`. A shade that would run to the window's edge stops there too. */
export function padded(row: string, width: number): string {
  const text = clip(row.replaceAll(ERASE_TO_EDGE, ""), width);
  const end = row.includes(ERASE_TO_EDGE) && text.endsWith(SHADE_END) ? -SHADE_END.length : text.length;
  return text.slice(0, end) + " ".repeat(width - widthOf(text)) + text.slice(end);
}
