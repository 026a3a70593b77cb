/**
 * The part of a session that a window shows. Its place is a block and a row in it, so nothing above it is ever measured,
 * and what is added below does not move it. It follows the session's end until it is scrolled away from there.
 */
import type { SessionState } from "../../../protocol/state.ts";
import type { Action } from "../keys.ts";
import type { Detail, Look } from "../layout.ts";
import { Blocks } from "./blocks.ts";

/** Rows that stay in sight when a page is turned. */
const PAGE_OVERLAP = 2;

export interface Place {
  block: number;
  row: number;
}

/** The rows of a block that are in sight, from `row` up to `end`. */
export interface Slice extends Place {
  end: number;
  rows: readonly string[];
}

export interface Sight {
  slices: Slice[];
  isAtEnd: boolean;
  /** The width or the style has changed, and with it every row. */
  isRedrawn: boolean;
}

/** `letters` is how far into its block the place is, in a measure that does not depend on the width. */
export type Anchor = Place & { letters?: number };

export class Viewport {
  /** The first row in sight. Nothing while following the end. */
  anchor?: Anchor;
  blocks?: Blocks;
  #height = 0;
  #slices: Slice[] = [];
  /** Keys can come before the first frame, which is what gives them a meaning. */
  readonly #earlyScrolls: Action[] = [];

  constructor(private readonly detail: Detail) {}

  show(state: SessionState, look: Look, height: number): Sight {
    // Rows are drawn again and again here, and an image stays where it was once put.
    const textOnly = { ...look, preferences: { ...look.preferences, images: false } };
    if (!this.blocks?.continuesIn(state)) {
      this.blocks = new Blocks(textOnly, this.detail);
      this.anchor = undefined;
    }
    const isRedrawn = this.blocks.update(state, textOnly);
    if (isRedrawn) this.#findAnchorAgain();
    this.#height = height;
    for (const action of this.#earlyScrolls.splice(0)) this.scroll(action);

    this.#slices = this.#slicesFrom(this.top(), height);
    return { slices: this.#slices, isAtEnd: !this.anchor || this.#reachesEnd(this.anchor), isRedrawn };
  }

  /** Returns whether the action is one that scrolls. */
  scroll(action: Action): boolean {
    const page = Math.max(1, this.#height - PAGE_OVERLAP);
    const distances: Partial<Record<Action, number>> = {
      "scroll-up": -1,
      "scroll-down": 1,
      "page-up": -page,
      "page-down": page,
      top: -Infinity,
      bottom: Infinity,
    };
    const distance = distances[action];
    if (distance === undefined) return false;
    if (this.blocks) this.#move(distance);
    else this.#earlyScrolls.push(action);
    return true;
  }

  isInSight({ block, row }: Place): boolean {
    const slices = this.#slicesFrom(this.top(), this.#height);
    return slices.some((slice) => slice.block === block && slice.row <= row && row < slice.end);
  }

  /** Brings `count` rows into sight, and stays there whatever is added. */
  reveal(block: number, row: number, count: number): void {
    const isShown = this.isInSight({ block, row }) && this.isInSight({ block, row: row + count - 1 });
    this.anchor = isShown ? this.top() : this.#moved({ block, row }, -Math.floor(this.#height / 3));
  }

  /** An anchor near the end gives way, so that the window is full. */
  top(): Place {
    return this.anchor && !this.#reachesEnd(this.anchor) ? this.anchor : this.lastPage();
  }

  lastPage(): Place {
    return this.#moved({ block: this.#count, row: 0 }, -this.#height);
  }

  #move(distance: number): void {
    if (distance === Infinity) {
      this.anchor = undefined;
      return;
    }
    const place = distance === -Infinity ? { block: 0, row: 0 } : this.#moved(this.top(), distance);
    this.anchor = this.#reachesEnd(place) ? undefined : place;
  }

  #reachesEnd(top: Place): boolean {
    return this.#moved(top, this.#height).block >= this.#count;
  }

  /** Stops at the first row, or at the block after the last. */
  #moved({ block: start, row: startRow }: Place, distance: number): Place {
    let [block, row] = [start, startRow + distance];
    while (row < 0 && block > 0) row += this.#rows(--block).length;
    row = Math.max(0, row);
    while (block < this.#count && row >= this.#rows(block).length) row -= this.#rows(block++).length;
    return { block, row: block < this.#count ? row : 0 };
  }

  #slicesFrom(top: Place, height: number): Slice[] {
    const slices: Slice[] = [];
    for (let { block, row } = top, room = height; room > 0 && block < this.#count; block++, row = 0) {
      const rows = this.#rows(block);
      const end = Math.min(rows.length, row + room);
      if (end <= row) continue;
      slices.push({ block, row, end, rows });
      room -= end - row;
    }
    return slices;
  }

  /** The rows have been wrapped anew: goes to the one that now holds the text which was at the top. */
  #findAnchorAgain(): void {
    const { anchor } = this;
    if (!anchor) return;
    const { block } = anchor;
    const oldRows = this.#slices.find((slice) => slice.block === block)?.rows;
    if (!oldRows) return;
    const letters = anchor.letters ?? countLetters(oldRows.slice(0, anchor.row).join(""));
    let passed = 0;
    const rows = this.#rows(block);
    const row = rows.findIndex((each) => {
      passed += countLetters(each);
      return passed > letters;
    });
    this.anchor = { block, letters, row: anchor.row === 0 ? 0 : row < 0 ? Math.max(0, rows.length - 1) : row };
  }

  get #count(): number {
    return this.blocks?.count ?? 0;
  }

  #rows(block: number): readonly string[] {
    return this.blocks?.rows(block) ?? [];
  }
}

/** Margins and borders, which come and go with the wrapping, have none. */
const countLetters = (text: string): number => Bun.stripANSI(text).replace(/[^\p{L}\p{N}]+/gu, "").length;
