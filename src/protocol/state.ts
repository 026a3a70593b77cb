/** What a session looks like at one point of its log. `reduce` builds it; nothing changes it in place. */
import type { Content, ReplyPart, ToolCall, Usage } from "./content.ts";
import type { Outcome, Settings, StopReason, ToolResult } from "./events.ts";
import type { Question } from "./permissions.ts";
import type { StreamedText } from "./streamed-text.ts";

export interface Prompt {
  runId: string;
  content: Content[];
}

export interface StreamingPart {
  kind: ReplyPart["type"];
  name?: string;
  text: StreamedText;
}

export interface StreamingReply {
  id: string;
  since: number;
  /** By their place in the reply. One that has had no text yet is missing. */
  parts: readonly (StreamingPart | undefined)[];
}

export interface CallState {
  call: ToolCall;
  startedAt?: number;
  endedAt?: number;
  /** The tail of what it has shown while running. */
  output: StreamedText;
  result?: ToolResult;
}

export interface Retry {
  attempt: number;
  attempts: number;
  reason: string;
  until: number;
}

/** Something finished, which will never change again. */
export type Entry =
  | ({ kind: "prompt" } & Prompt)
  | { kind: "reply"; id: string; parts: ReplyPart[]; stop: StopReason }
  | ({ kind: "call" } & CallState)
  | { kind: "retry"; reason: string }
  | { kind: "end"; outcome: Outcome; reason?: string; durationMs: number }
  | { kind: "notice"; text: string };

/** A chain from the newest entry back, so that adding one costs the same in a session of any length. */
export interface Transcript {
  readonly entry: Entry;
  readonly length: number;
  readonly earlier?: Transcript;
}

export interface SessionState {
  seq: number;
  cwd: string;
  settings: Settings;
  /** Accepted, and not yet part of the conversation. */
  waiting: readonly Prompt[];
  run?: { id: string; since: number };
  reply?: StreamingReply;
  retry?: Retry;
  /** The latest reply's calls, from the first unfinished one on. They join the transcript in call order. */
  calls: readonly CallState[];
  questions: readonly Question[];
  /** Over the whole session. */
  usage: Usage;
  /** The size of the latest request and its reply. */
  contextTokens: number;
  transcript?: Transcript;
}

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

export const EMPTY_STATE: SessionState = {
  seq: 0,
  cwd: "",
  settings: { model: "", thinking: "auto", mode: "default" },
  waiting: [],
  calls: [],
  questions: [],
  usage: NO_USAGE,
  contextTokens: 0,
};

/** The entries after the first `count`, oldest first. */
export function entriesAfter(transcript: Transcript | undefined, count: number): Entry[] {
  const entries: Entry[] = [];
  for (let link = transcript; link && link.length > count; link = link.earlier) entries.push(link.entry);
  return entries.reverse();
}

export const addUsage = (a: Usage, b: Usage): Usage => ({
  input: a.input + b.input,
  cacheRead: a.cacheRead + b.cacheRead,
  cacheWrite: a.cacheWrite + b.cacheWrite,
  output: a.output + b.output,
});

export const inputTokens = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite;

/** The text among some parts, without images, thinking or calls. */
export const textOf = (parts: readonly (Content | ReplyPart)[]): string =>
  parts.flatMap((part) => (part.type === "text" && part.text.trim() ? [part.text] : [])).join("\n\n");
