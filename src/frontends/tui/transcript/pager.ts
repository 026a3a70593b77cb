/** The whole transcript, with nothing left out, to scroll and search in. */
import type { SessionState } from "../../../protocol/state.ts";
import { type Frame, stack } from "../../../term/frame.ts";
import type { Input } from "../../../term/input.ts";
import { sanitize } from "../../../term/sanitize.ts";
import type { Action } from "../keys.ts";
import type { Look } from "../layout.ts";
import { pagerBar } from "./pager-bar.ts";
import { Search } from "./search.ts";
import { Viewport } from "./viewport.ts";

const LONGEST_QUERY = 200;

export class Pager {
  readonly #viewport = new Viewport({ isFull: true });
  #search?: Search;
  #isTyping = false;

  /** `redraw` asks for a frame when a search, which goes on between keys, has news. */
  constructor(private readonly redraw: () => void) {}

  /** Whether printable keys are text for the search. */
  get isTyping(): boolean {
    return this.#isTyping;
  }

  handle(action: Action | undefined, input: Input): "close" | undefined {
    switch (action) {
      case "cancel":
      case "interrupt":
      case "transcript": {
        const closesPager = !this.#search || action === "transcript";
        this.#closeSearch();
        return closesPager ? "close" : undefined;
      }
      case "search":
        this.#search?.stop();
        this.#search = new Search(this.#viewport, this.redraw);
        this.#isTyping = true;
        break;
      case "accept":
        this.#isTyping = false;
        if (!this.#search?.query.trim()) this.#closeSearch();
        break;
      case "next":
      case "next-match":
        this.#search?.step(1);
        break;
      case "previous":
      case "previous-match":
        this.#search?.step(-1);
        break;
      default:
        if (action && this.#viewport.scroll(action)) this.#search?.stop();
        else if (this.#isTyping) this.#type(action, input);
    }
    return undefined;
  }

  render(state: SessionState, look: Look): Frame {
    const height = Math.max(0, look.height - 1);
    const search = this.#search;
    const sight = this.#viewport.show(state, look, height);
    if (sight.isRedrawn) search?.forgetRows();
    const rows = sight.slices.flatMap(
      (slice) => search?.mark(slice, look.theme, look.width) ?? slice.rows.slice(slice.row, slice.end),
    );
    while (rows.length < height) rows.push("");
    const blockCount = this.#viewport.blocks?.count ?? 0;
    return stack(rows, pagerBar({ state, sight, blockCount, search, isTyping: this.#isTyping }, look));
  }

  #type(action: Action | undefined, input: Input): void {
    const search = this.#search;
    if (!search) return;
    const query = edited(search.query, action, input).slice(0, LONGEST_QUERY).toWellFormed();
    if (query !== search.query) search.ask(query);
  }

  /** A search that was not accepted leaves the view as it found it. */
  #closeSearch(): void {
    this.#search?.stop();
    if (this.#isTyping) this.#search?.goBack();
    this.#search = undefined;
    this.#isTyping = false;
  }
}

function edited(query: string, action: Action | undefined, input: Input): string {
  if (input.kind === "paste") return query + sanitize(input.text).trim().replace(/\s+/g, " ");
  switch (action) {
    case "delete-left":
      return query.slice(0, new Intl.Segmenter().segment(query).containing(query.length - 1)?.index);
    case "cut-word-left":
      return query.replace(/\S* *$/, "");
    case "cut-to-start":
      return "";
    default:
      return query + sanitize(input.text ?? "");
  }
}
