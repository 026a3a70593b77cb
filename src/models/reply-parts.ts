/** The parts of a reply while it streams. Every change to their text is also passed on as a piece. */
import type { ReceivedPart, ReplyPiece } from "../core/model.ts";

export interface OpenPart<Part extends ReceivedPart = ReceivedPart> {
  readonly part: Part;
  append(text: string | null | undefined): void;
  /** Adds what is still missing of the whole text. Some servers stream none of it. */
  complete(whole: string): void;
}

export type OpenCall = OpenPart<Extract<ReceivedPart, { type: "call" }>>;

export class ReplyParts {
  readonly all: ReceivedPart[] = [];

  constructor(private readonly onPiece: (piece: ReplyPiece) => void) {}

  openText(type: "text" | "thinking"): OpenPart {
    return this.#open({ type, text: "" });
  }

  openCall(providerId: string | undefined, name: string | undefined): OpenCall {
    return this.#open({ type: "call", providerId: providerId?.trim() || undefined, name: name ?? "", input: "" });
  }

  #open<Part extends ReceivedPart>(opened: Part): OpenPart<Part> {
    const part: ReceivedPart = opened;
    const index = this.all.push(part) - 1;
    const announce = (text: string): void =>
      this.onPiece({ part: index, kind: part.type, name: part.type === "call" ? part.name : undefined, text });
    const append: OpenPart["append"] = (text) => {
      if (!text) return;
      if (part.type === "call") part.input += text;
      else part.text += text;
      announce(text);
    };
    const complete: OpenPart["complete"] = (whole) => {
      const streamed = part.type === "call" ? part.input : part.text;
      if (whole.startsWith(streamed)) append(whole.slice(streamed.length));
    };
    announce("");
    return { part: opened, append, complete };
  }
}
