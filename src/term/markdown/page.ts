/** Collects finished rows, and adds what surrounds a block: list markers, quote bars and the gap above it. */
import { widthOf, wrap } from "../text.ts";
import type { Theme } from "../theme.ts";
import type { Container } from "./syntax.ts";

/** What a container puts before its first row, and before the others. */
interface Margin {
  container: Container;
  first: string;
  others: string;
  width: number;
}

export class Page {
  width: number;
  readonly #theme: Theme;
  #rows: string[] = [];
  #margins: readonly Margin[] = [];
  /** How many of the margins, from the outside, have had their first row. */
  #begun = 0;
  #isEmpty = true;
  #wasInList = false;
  /** Why a blank row may be due: a blank source line always gives one, a new block only outside a list. */
  #gap: "blankLine" | "newBlock" | undefined;

  constructor(width: number, theme: Theme) {
    this.width = width;
    this.#theme = theme;
  }

  get containers(): Container[] {
    return this.#margins.map((margin) => margin.container);
  }

  get textWidth(): number {
    return this.width - totalWidth(this.#margins.slice(this.#hiddenMargins()));
  }

  /** A page that carries on from here without affecting this one. */
  fork(): Page {
    const page = new Page(this.width, this.#theme);
    page.#margins = this.#margins;
    page.#begun = this.#begun;
    page.#isEmpty = this.#isEmpty;
    page.#wasInList = this.#wasInList;
    page.#gap = this.#gap;
    return page;
  }

  takeRows(): string[] {
    return this.#rows.splice(0);
  }

  separate(reason: "blankLine" | "newBlock"): void {
    if (this.#gap !== "blankLine") this.#gap = reason;
  }

  /** Leaves all but the outer `kept` containers, then enters the `opened` ones. */
  nest(kept: number, opened: readonly Container[]): void {
    if (kept < this.#margins.length) this.#showMarkers();
    const margins = this.#margins.slice(0, kept);
    for (const container of opened) margins.push(this.#marginOf(container, margins));
    this.#margins = margins;
    this.#begun = Math.min(this.#begun, kept);
  }

  /** Adds rows of at most `textWidth`, inside the margins. */
  write(rows: readonly string[]): void {
    if (!rows.length) return;
    this.#writeGap();
    const hidden = this.#hiddenMargins();
    const hiddenMarkers = this.#margins.slice(this.#begun, hidden).map((margin) => margin.first);
    if (hiddenMarkers.length) this.#rows.push(...wrap(hiddenMarkers.join("").trimEnd(), this.width));
    for (const row of rows) {
      const prefix = this.#prefix(hidden, this.#margins.length);
      this.#rows.push(row ? prefix + row : prefix.trimEnd());
      this.#begun = this.#margins.length;
    }
  }

  /** Adds a row at column 0, as it is, so that it can be copied. */
  writeVerbatim(row: string): void {
    this.#showMarkers();
    this.#writeGap();
    this.#rows.push(row);
    this.#begun = this.#margins.length;
  }

  /** Gives a row to the markers of items that have no text to stand beside. */
  #showMarkers(): void {
    if (!this.#margins.slice(this.#begun).some(isItem)) return;
    this.write([""]);
    if (this.#rows.at(-1) === "") this.#rows.pop();
  }

  #writeGap(): void {
    const isInList = this.#margins.some(isItem);
    const isDue = this.#gap === "blankLine" || (this.#gap === "newBlock" && !(isInList && this.#wasInList));
    if (isDue && !this.#isEmpty) this.#rows.push(this.#prefix(this.#hiddenMargins(), this.#begun).trimEnd());
    this.#gap = undefined;
    this.#isEmpty = false;
    this.#wasInList = isInList;
  }

  #prefix(from: number, to: number): string {
    return this.#margins
      .slice(from, to)
      .map((margin, index) => (from + index < this.#begun ? margin.others : margin.first))
      .join("");
  }

  /** How many outer margins must go, to leave the text more than half of the width. */
  #hiddenMargins(): number {
    let hidden = 0;
    while (hidden < this.#margins.length && totalWidth(this.#margins.slice(hidden)) * 2 >= this.width) hidden++;
    return hidden;
  }

  #marginOf(container: Container, outer: readonly Margin[]): Margin {
    const { faint, accent, success } = this.#theme;
    if (container.kind === "quote") return { container, first: `${faint("│")} `, others: `${faint("│")} `, width: 2 };
    const number = /\d/.test(container.marker) ? `${accent(container.marker)} ` : "";
    const box = container.isDone === undefined ? "" : `${container.isDone ? success("☑") : "☐"} `;
    const first = number + box || `${accent(outer.filter(isItem).length % 2 ? "◦" : "•")} `;
    const width = widthOf(first);
    return { container, first, others: " ".repeat(width), width };
  }
}

function isItem(margin: Margin): boolean {
  return margin.container.kind === "item";
}

function totalWidth(margins: readonly Margin[]): number {
  return margins.reduce((sum, margin) => sum + margin.width, 0);
}
