import { matchedPositions } from "../../protocol/fuzzy.ts";
import { clip, widthOf } from "../../term/text.ts";
import type { Paint } from "../../term/theme.ts";
import { oneLine } from "../interactive/format.ts";
import type { Choice } from "../interactive/view.ts";
import type { Look } from "./layout.ts";

const LONGEST_LABEL = 500;

/** A list with one choice selected, of which only the rows in sight are drawn. */
export class Menu<T> {
  #first = 0;
  /** Whether the user has moved the selection, rather than merely left it at the best match. */
  hasMoved = false;

  /** `query` is what the choices were matched with. */
  constructor(
    readonly choices: Choice<T>[],
    private readonly query = "",
    private index = 0,
  ) {}

  get selected(): Choice<T> | undefined {
    return this.choices[this.index];
  }

  /** Returns whether the action was a move. */
  move(action: string | undefined): boolean {
    const step = action === "next" ? 1 : action === "previous" ? -1 : 0;
    if (step === 0) return false;
    this.index = (this.index + step + this.choices.length) % Math.max(1, this.choices.length);
    this.hasMoved = true;
    return true;
  }

  rows({ theme, width }: Look, height: number): string[] {
    const { choices, index } = this;
    const count = choices.length > height ? Math.max(1, height - 1) : height;
    this.#first = Math.max(Math.min(this.#first, index), index - count + 1);
    const shown = choices.slice(this.#first, this.#first + count);
    const labels = shown.map(({ label }) => oneLine(label.slice(0, LONGEST_LABEL)));
    const column = Math.min(Math.max(0, ...labels.map(widthOf)), Math.floor(width / 2));

    const rows = labels.map((label, row) => {
      const marked = mark(label, matchedPositions(this.query, label), theme.match);
      const detail = shown[row]?.detail;
      const after = detail ? " ".repeat(Math.max(0, column - widthOf(label)) + 2) + theme.muted(oneLine(detail)) : "";
      return clip((this.#first + row === index ? theme.selected(`  ▸ ${marked}`) : `    ${marked}`) + after, width);
    });
    return shown.length < choices.length ? [...rows, theme.faint(`    ${index + 1} of ${choices.length}`)] : rows;
  }
}

function mark(text: string, positions: number[], paint: Paint): string {
  return text.replace(/\P{M}\p{M}*/gu, (letter, at: number) => (positions.includes(at) ? paint(letter) : letter));
}
