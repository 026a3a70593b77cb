/** Joins the fragments of streamed tool calls, from servers that omit, blank or reuse their indexes and ids. */
import type { OpenCall, ReplyParts } from "../reply-parts.ts";
import type { ChatNative } from "./chat-request.ts";

export interface CallFragment {
  index?: number | null;
  id?: string;
  function?: { name?: string; arguments?: string | object };
  /** Where Gemini puts its thought signature. */
  extra_content?: unknown;
}

export class ChatCalls {
  readonly #calls: { index: CallFragment["index"]; open: OpenCall }[] = [];

  constructor(private readonly parts: ReplyParts) {}

  add(fragment: CallFragment): void {
    const { index, id, extra_content } = fragment;
    const name = fragment.function?.name;
    const given = fragment.function?.arguments ?? "";
    const text = typeof given === "string" ? given : JSON.stringify(given);

    let open = this.#find(fragment);
    if (!open || (name && isAnotherCall(open, name, text))) {
      if (!id && !name && !text) return;
      open = this.parts.openCall(id, name);
      this.#calls.push({ index, open });
    }
    open.part.name ||= name ?? "";
    open.append(text);
    if (extra_content) open.part.native = { call: { extra_content } } satisfies ChatNative;
  }

  /** The latest call that fits all that the fragment says of itself. */
  #find({ index, id: givenId, function: given }: CallFragment): OpenCall | undefined {
    const id = givenId?.trim();
    const hasIndex = typeof index === "number";
    const match = this.#calls.findLast(
      (call) => (!id || call.open.part.providerId === id) && (!hasIndex || call.index === index),
    );
    return (match ?? (id || given?.name ? undefined : this.#calls.at(-1)))?.open;
  }
}

/** Some servers repeat the name in every fragment, so a name alone does not start a call. */
function isAnotherCall({ part }: OpenCall, name: string, text: string): boolean {
  if (part.name && part.name !== name) return true;
  if (!text.trimStart().startsWith("{")) return false;
  try {
    JSON.parse(part.input);
    return true;
  } catch {
    return false;
  }
}
