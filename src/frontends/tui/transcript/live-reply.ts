import type { Entry, StreamingReply } from "../../../protocol/state.ts";
import { breakAt } from "../../../term/text.ts";
import type { Look } from "../layout.ts";
import { ReplyPrinter } from "../reply-printer.ts";

/** All the rows of a reply that is streaming, in one array of which only the end is drawn again. */
export class LiveReply {
  readonly #printer: ReplyPrinter;
  readonly #rows: string[] = [];
  #finishedRows = 0;

  constructor(readonly id: string) {
    this.#printer = new ReplyPrinter(id);
  }

  advance(reply: StreamingReply, look: Look): string[] {
    this.#append(this.#printer.advance(reply, look), look);
    this.#rows.push(...this.#printer.tail(look));
    return this.#rows;
  }

  finish(entry: Extract<Entry, { kind: "reply" }>, look: Look): string[] {
    this.#append(this.#printer.finish(entry, look), look);
    return this.#rows;
  }

  #append(lines: string[], { width }: Look): void {
    this.#rows.length = this.#finishedRows;
    for (const line of lines) for (const row of breakAt(line, width)) this.#rows.push(row);
    this.#finishedRows = this.#rows.length;
  }
}
