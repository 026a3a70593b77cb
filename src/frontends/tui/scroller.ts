import type { Look } from "./layout.ts";

/** Rows that may be more than there is room for. They are made once for each width. */
export class Scroller {
  #made?: { width: number; rows: string[] };
  #top = 0;
  #pageRows = 1;

  constructor(private readonly makeRows: (look: Look) => string[]) {}

  /** Returns whether the action was a scroll. */
  scroll(action: string | undefined): boolean {
    const distance = { "page-up": -this.#pageRows, "page-down": this.#pageRows, "scroll-up": -1, "scroll-down": 1 }[
      action ?? ""
    ];
    this.#top += distance ?? 0;
    return distance !== undefined;
  }

  rows(look: Look, height: number): string[] {
    if (this.#made?.width !== look.width) this.#made = { width: look.width, rows: this.makeRows(look) };
    const { rows } = this.#made;
    if (rows.length <= Math.max(1, height)) return rows;
    this.#pageRows = Math.max(1, height - 1);
    this.#top = Math.max(0, Math.min(this.#top, rows.length - this.#pageRows));
    const end = this.#top + this.#pageRows;
    const position = `Rows ${this.#top + 1}–${end} of ${rows.length} · ${look.keyFor("page-up")} and ${look.keyFor("page-down")} scroll`;
    return [...rows.slice(this.#top, end), look.theme.warning(position)];
  }
}
