/** The headless front end: one prompt in, one result out. In `text`, standard output holds the answer and nothing else. */
import { isatty } from "node:tty";
import type { SessionClient } from "../../protocol/client.ts";
import { describeEnd, subjectOf } from "../../protocol/describe.ts";
import type { Update } from "../../protocol/events.ts";
import type { Question } from "../../protocol/permissions.ts";
import { reduce } from "../../protocol/reduce.ts";
import { addUsage, NO_USAGE, type SessionState, textOf } from "../../protocol/state.ts";
import { sanitize } from "../../term/sanitize.ts";
import { type Denial, EXIT_CODES, type OutputFormat, type Result } from "./formats.ts";
import { print, warn } from "./output.ts";

const EXIT_CODE_OF_BROKEN_PIPE = 141;

export interface PrintOptions {
  prompt: string;
  format: OutputFormat;
  notices: string[];
  quit: AbortSignal;
}

const NO_RESULT: Result = { type: "result", outcome: "failed", text: "", usage: NO_USAGE, durationMs: 0, denials: [] };

export async function runPrint(
  client: SessionClient,
  { prompt, format, notices, quit }: PrintOptions,
): Promise<number> {
  for (const notice of notices) await warn(notice);
  let state = await client.snapshot();
  const result: Result = { ...NO_RESULT, sessionId: client.sessionId, model: state.settings.model, denials: [] };
  const [runId, began] = [crypto.randomUUID(), Date.now()];

  // A failure to store the cancel reaches us through `follow`.
  quit.addEventListener("abort", () => client.send({ type: "cancel" }).catch(() => {}));
  await client.send({ type: "prompt", runId, content: [{ type: "text", text: prompt }] });
  for await (const updates of client.follow(state.seq)) {
    if (format === "stream-json" && !(await print(updates.map(jsonLine).join("")))) return EXIT_CODE_OF_BROKEN_PIPE;
    for (const update of updates) {
      state = reduce(state, update);
      const warning = takeIn(result, update, state);
      if (warning) await warn(warning);
    }
    if (updates.some((update) => update.type === "run_ended" && update.runId === runId)) break;
  }

  await printResult({ ...result, durationMs: Date.now() - began }, format);
  return EXIT_CODES[result.outcome];
}

/** For an error that leaves no run to report on. */
export async function printFailure(error: string, format: OutputFormat): Promise<void> {
  await warn(error);
  await printResult({ ...NO_RESULT, error }, format).catch(() => {});
}

const jsonLine = (value: Update | Result): string => `${JSON.stringify(value)}\n`;

async function printResult(result: Result, format: OutputFormat): Promise<void> {
  if (format !== "text") {
    await print(jsonLine(result));
  } else if (result.text && (result.outcome === "completed" || result.outcome === "stopped")) {
    const text = isatty(1) ? sanitize(result.text) : result.text;
    await print(text.endsWith("\n") ? text : `${text}\n`);
  }
}

/** Adds an update to the result, and returns what the user should hear of it, if anything. */
function takeIn(result: Result, update: Update, state: SessionState): string | undefined {
  switch (update.type) {
    case "reply_ended":
      result.usage = addUsage(result.usage, update.usage ?? NO_USAGE);
      result.text = update.stop === "discarded" ? "" : textOf(update.parts);
      return undefined;
    case "retry_scheduled":
      return `${update.reason}\n  Trying again in ${(update.delayMs / 1000).toFixed(1)} s (${update.attempt} of ${update.attempts}).`;
    case "question_asked": {
      const denial = denialOf(update.question, state);
      result.denials.push(denial);
      return `refused ${denial.tool} (${denial.subject}): nobody to ask. --permission-mode ${denial.needs} allows it.`;
    }
    case "run_ended":
      result.outcome = update.outcome;
      result.error = update.reason;
      return update.outcome === "completed" ? undefined : describeEnd(update.outcome, update.reason);
    default:
      return undefined;
  }
}

function denialOf({ callId, offer }: Question, state: SessionState): Denial {
  const call = state.calls.find((each) => each.call.id === callId)?.call;
  const needs = offer?.kind === "edits" ? "acceptEdits" : "bypassPermissions";
  return { tool: call?.name ?? "", subject: subjectOf(call?.input ?? ""), needs };
}
