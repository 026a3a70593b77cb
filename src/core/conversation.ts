/**
 * The model's view of the log. It only ever grows at its end, which caching and signed reasoning depend on, and it
 * gives a valid request whatever happened: see `ModelRequest` for what that means.
 */
import type { Content, ReplyPart, ToolCall, ToolDeclaration } from "../protocol/content.ts";
import { subjectOf } from "../protocol/describe.ts";
import type { Prompt, SessionEvent, ToolResult } from "../protocol/events.ts";
import type { PermissionMode } from "../protocol/permissions.ts";
import { parseArguments } from "./arguments.ts";
import type { CallResult, Message } from "./model.ts";

type Turn = { role: "user"; content: Content[] } | { role: "assistant"; origin: string; parts: ReplyPart[] };
type Result = Pick<CallResult, "content" | "isError">;

const text = (value: string): Content => ({ type: "text", text: value });
const note = (value: string): Content[] => [text(`<system-reminder>\n${value}\n</system-reminder>`)];

const PLAN_MODE =
  "Plan mode is on. Only reading runs: any call that could change something is refused. Study the task, then answer " +
  "with a short, concrete plan, which the user will be asked to approve.";
const FILES_REWOUND = "The user took back some of your changes to files. Read a file again before you rely on it.";
const FILES_KEPT =
  "The user rewound this conversation but not the files, which may hold changes that you do not remember.";

const LOST_RESULT: Result = { content: [text("The result was lost. The call may have run.")], isError: true };
const REFUSED_IMAGE = text("[An image was here. It is left out because the provider refused it.]");

export class Conversation {
  prefix?: { system: string; tools: ToolDeclaration[] };
  /** The project's instructions, as the model last heard them. */
  instructions = "";

  readonly #turns: Turn[] = [];
  readonly #results = new Map<string, Result>();
  readonly #undelivered = new Map<string, Prompt>();
  /** The user's own calls whose results are still to be passed on. */
  readonly #usersCalls = new Map<string, ToolCall>();
  #latestPrompt?: Prompt;
  /** Whether the model has been given work since the last run ended. */
  #isAtWork = false;
  #origin = "";
  #mode: PermissionMode = "default";
  #knowsPlanMode = false;

  apply(event: SessionEvent): void {
    switch (event.type) {
      case "prefix_set":
        this.instructions = event.instructions;
        this.prefix = { system: `${event.system}\n\n${event.instructions}`.trim().toWellFormed(), tools: event.tools };
        break;
      case "instructions_changed":
        this.instructions = event.instructions;
        this.#say(note(`The project's instructions have changed. ${event.instructions || "There are none now."}`));
        break;
      case "prompt_accepted":
        this.#undelivered.set(event.runId, event);
        break;
      case "run_started":
        this.#deliver(event.runId);
        break;
      case "run_ended":
        if (this.#undelivered.delete(event.runId) || !this.#isAtWork) break;
        this.#isAtWork = false;
        if (event.outcome === "cancelled") this.#say(note("The user cancelled that run. Resume it only if asked."));
        if (event.outcome === "interrupted") this.#say(note("That run was cut short when Tiller was closed."));
        break;
      case "settings_changed":
        this.#mode = event.settings.mode;
        break;
      case "rewound":
        this.#isAtWork = false;
        if (event.prompt !== undefined && event.files !== event.conversation)
          this.#say(note(event.files ? FILES_REWOUND : FILES_KEPT));
        break;
      case "reply_started":
        this.#tellMode();
        this.#origin = event.origin;
        break;
      case "reply_ended":
        if (event.stop === "discarded") break;
        this.#turns.push({ role: "assistant", origin: this.#origin, parts: event.parts.flatMap(cleanPart) });
        break;
      case "calls_added":
        if (event.parentId || !this.#latestPrompt || this.#latestPrompt.shell === "private") break;
        for (const call of event.calls) this.#usersCalls.set(call.id, call);
        break;
      case "call_ended":
        this.#takeResult(event.callId, cleanResult(event.result));
        break;
      case "model_told":
        this.#say(note(event.text));
        break;
      case "context_stripped":
        this.#strip(event.what);
        break;
    }
  }

  /** Whether there is anything of that kind left to strip. */
  holds(what: "images" | "reasoning"): boolean {
    if (what === "reasoning") return this.#turns.some((turn) => turn.role === "assistant" && turn.origin !== "");
    return this.#turns.some((turn) => this.#contentsOf(turn).some(hasImage));
  }

  messages(origin: string): Message[] {
    const messages: Message[] = [];
    const usedIds = new Set<string>();
    for (const turn of this.#turns) {
      if (turn.role === "user") {
        join(messages, turn);
        continue;
      }
      const parts = turn.origin === origin ? turn.parts : turn.parts.flatMap(withoutProviderData);
      const results: CallResult[] = [];
      const sendable = parts.slice(0, parts.findLastIndex((part) => part.type !== "thinking") + 1).map((part) => {
        if (part.type !== "call") return part;
        const id = part.providerId && !usedIds.has(part.providerId) ? part.providerId : part.id;
        usedIds.add(id);
        results.push({ callId: id, name: part.name, ...(this.#results.get(part.id) ?? LOST_RESULT) });
        return { ...part, id };
      });
      if (sendable.length > 0) join(messages, { role: "assistant", parts: sendable });
      if (results.length > 0) messages.push({ role: "tool", results });
    }
    // Only a damaged log lacks the user's word at either end.
    if (messages[0]?.role !== "user") messages.unshift({ role: "user", content: note("The first prompt was lost.") });
    if (messages.at(-1)?.role === "assistant") messages.push({ role: "user", content: note("Go on.") });
    return messages;
  }

  /** As news, and only when it matters, so that switching modes never changes what came before. */
  #tellMode(): void {
    const isPlanning = this.#mode === "plan";
    if (isPlanning !== this.#knowsPlanMode)
      this.#say(note(isPlanning ? PLAN_MODE : "Plan mode is off: you may change things again."));
    this.#knowsPlanMode = isPlanning;
  }

  #deliver(runId: string): void {
    const prompt = this.#undelivered.get(runId);
    this.#undelivered.delete(runId);
    this.#latestPrompt = prompt;
    if (!prompt || prompt.shell) return;
    this.#isAtWork = true;
    this.#say(prompt.content);
  }

  #takeResult(callId: string, result: Result): void {
    const call = this.#usersCalls.get(callId);
    this.#usersCalls.delete(callId);
    if (!call) return void this.#results.set(callId, result);
    const what = call.name === "bash" ? "ran this command" : "attached this file, which counts as read";
    this.#say([...note(`The user ${what}: ${subjectOf(call.input)}`), ...result.content]);
  }

  #say(content: Content[]): void {
    const cleaned = cleanContent(content);
    if (cleaned.length > 0) this.#turns.push({ role: "user", content: cleaned });
  }

  /** What a turn brought that may hold images: the user's message, or the results of a reply's calls. */
  #contentsOf(turn: Turn): { content: Content[] }[] {
    if (turn.role === "user") return [turn];
    return turn.parts.flatMap((part) => (part.type === "call" && this.#results.get(part.id)) || []);
  }

  #strip(what: "images" | "reasoning"): void {
    // Reasoning is signed over all that came before it, so it also has to go from the first stripped image on.
    let isUnsigned = what === "reasoning";
    for (const turn of this.#turns) {
      if (isUnsigned && turn.role === "assistant") turn.origin = "";
      for (const each of what === "images" ? this.#contentsOf(turn).filter(hasImage) : []) {
        each.content = each.content.map((part) => (part.type === "image" ? REFUSED_IMAGE : part));
        isUnsigned = true;
      }
    }
  }
}

const hasImage = ({ content }: { content: Content[] }): boolean => content.some((part) => part.type === "image");

function join(messages: Message[], next: Message): void {
  const last = messages.at(-1);
  if (last?.role === "user" && next.role === "user") {
    messages.splice(-1, 1, { role: "user", content: [...last.content, ...next.content] });
  } else if (last?.role === "assistant" && next.role === "assistant") {
    messages.splice(-1, 1, { role: "assistant", parts: [...last.parts, ...next.parts] });
  } else {
    messages.push(next);
  }
}

function cleanContent(content: Content[]): Content[] {
  return content.flatMap((part) => {
    if (part.type === "image") return [part];
    return part.text.trim() ? [text(part.text.toWellFormed())] : [];
  });
}

function cleanResult({ content, status }: ToolResult): Result {
  const cleaned = cleanContent(content);
  return { content: cleaned.length > 0 ? cleaned : [text("(no output)")], isError: status !== "ok" };
}

function cleanPart(part: ReplyPart): ReplyPart[] {
  if (part.type === "call") return [cleanCall(part)];
  // A signature may come with no text at all, and must still go back.
  const isKept = part.text.trim() !== "" || (part.type === "thinking" && part.native !== undefined);
  return isKept ? [{ ...part, text: part.text.toWellFormed() }] : [];
}

/** A model may invent any name or arguments, but providers refuse a history that holds malformed ones. */
function cleanCall(call: ToolCall): ToolCall {
  const parsed = parseArguments(call.input);
  const isSound = parsed && call.input.trim() && call.input.isWellFormed() && !/\\ud[89a-f]/i.test(call.input);
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  return { ...call, name, input: isSound ? call.input : JSON.stringify(parsed ?? {}) };
}

function withoutProviderData(part: ReplyPart): ReplyPart[] {
  if (part.type === "thinking") return [];
  return [
    part.type === "text" ? { type: "text", text: part.text } : { ...part, providerId: undefined, native: undefined },
  ];
}
