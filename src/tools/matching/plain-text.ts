/** A text with every line end as "\n", for matching, and the way back to the original. Lines count from 0. */
import type { Splice } from "./splices.ts";

export const toLf = (text: string): string => text.replaceAll("\r\n", "\n");

export class PlainText {
  readonly text: string;
  /** The offset of each "\n" in `text`. */
  readonly #lineEnds: number[] = [];
  /** For each line, how many carriage returns were dropped before it. */
  readonly #dropped = [0];

  constructor(original: string) {
    this.text = toLf(original);
    let dropped = 0;
    for (let at = original.indexOf("\n"); at !== -1; at = original.indexOf("\n", at + 1)) {
      if (original[at - 1] === "\r") dropped++;
      this.#lineEnds.push(at - dropped);
      this.#dropped.push(dropped);
    }
  }

  /** A final line end starts no further line. */
  lines(): string[] {
    return this.text.replace(/\n$/, "").split("\n");
  }

  /** Where `needle` starts. The search goes on `step` characters after each find, so 1 finds overlaps too. */
  find(needle: string, { step, limit }: { step: number; limit: number }): number[] {
    const starts: number[] = [];
    let at = this.text.indexOf(needle);
    for (; at !== -1 && starts.length < limit; at = this.text.indexOf(needle, at + step)) starts.push(at);
    return starts;
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.#lineEnds.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#lineEnds[middle] ?? offset) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  startOf(line: number): number {
    return (this.#lineEnds[line - 1] ?? -1) + 1;
  }

  /** Turns splices that count from `origin` into splices of the original. New lines end as their neighbour does. */
  place(splices: Splice[], origin: number): Splice[] {
    const originalOffset = (offset: number): number => offset + (this.#dropped[this.lineAt(offset)] ?? 0);
    return splices.map(({ start, end, text }) => ({
      start: originalOffset(origin + start),
      end: originalOffset(origin + end),
      text: text.replaceAll("\n", this.#lineEndNear(origin + start)),
    }));
  }

  #lineEndNear(offset: number): string {
    const line = Math.min(this.lineAt(offset), this.#lineEnds.length - 1);
    return line >= 0 && this.#dropped[line + 1] !== this.#dropped[line] ? "\r\n" : "\n";
  }
}
