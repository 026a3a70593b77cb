import { type Entry, entriesAfter, type SessionState } from "../../protocol/state.ts";
import { textFrom } from "../../protocol/streamed-text.ts";
import { callRows, headRow } from "./call-view.ts";
import { entryRows } from "./entry-view.ts";
import { counted } from "./format.ts";
import type { Look } from "./layout.ts";
import { ReplyPrinter } from "./reply-printer.ts";

/** How much of a resumed session is shown again. */
const RECENT_ENTRIES = 60;

/** Follows a session's state, and gives each of its lines once: when it is finished. Until then the line is live. */
export class TranscriptPrinter {
  #printedEntries: number;
  #skipped: number;
  #reply?: ReplyPrinter;
  /** Calls of one row each stand together, without blank lines. */
  #followsShortCall = false;

  constructor(opening: SessionState) {
    this.#skipped = this.#printedEntries = Math.max(0, (opening.transcript?.length ?? 0) - RECENT_ENTRIES);
  }

  /** The lines that have finished since the last time. */
  advance(state: SessionState, look: Look): string[] {
    const blocks = this.#skipped ? [["", look.theme.faint(`… ${counted(this.#skipped, "earlier step")}`)]] : [];
    this.#skipped = 0;
    for (const entry of entriesAfter(state.transcript, this.#printedEntries)) blocks.push(this.#print(entry, look));
    this.#printedEntries = state.transcript?.length ?? 0;
    if (state.reply) blocks.push(this.#printerOf(state.reply.id).advance(state.reply, look));
    return blocks.flat();
  }

  live({ reply, calls }: SessionState, look: Look): string[] {
    const arriving = (reply?.parts ?? []).flatMap((part) => {
      return part?.kind === "call" ? [headRow("waiting", part.name ?? "", textFrom(part.text), [], look)] : [];
    });
    const rows = [...arriving, ...calls.flatMap((call) => callRows(call, look))];
    const tail = reply ? this.#printerOf(reply.id).tail(look) : [];
    return [...tail, ...(rows.length > 0 ? ["", ...rows] : [])];
  }

  #print(entry: Entry, look: Look): string[] {
    if (entry.kind === "reply") {
      const lines = entry.stop === "discarded" ? [] : this.#printerOf(entry.id).finish(entry.parts, look);
      if (lines.length > 0) this.#followsShortCall = false;
      return lines;
    }
    const rows = entryRows(entry, look);
    const isShortCall = entry.kind === "call" && rows.length === 1;
    const isSpaced = rows.length > 0 && !(isShortCall && this.#followsShortCall);
    this.#followsShortCall = isShortCall;
    return isSpaced ? ["", ...rows] : rows;
  }

  #printerOf(replyId: string): ReplyPrinter {
    if (this.#reply?.id !== replyId) this.#reply = new ReplyPrinter(replyId);
    return this.#reply;
  }
}
