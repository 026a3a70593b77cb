/** Gets one whole reply from the model, through retries. Each attempt and each wait is in the log. */
import type { ReplyPart } from "../protocol/content.ts";
import { textOf } from "../protocol/state.ts";
import { newId } from "./ids.ts";
import { endEarly } from "./loose-ends.ts";
import { ModelError, type Reply } from "./model.ts";
import type { RunContext } from "./run-context.ts";
import type { RetryPolicy } from "./session-setup.ts";
import { abortable, pause } from "./waiting.ts";

const LONGEST_BACKOFF_MS = 8000;
const LONGEST_ASKED_WAIT_MS = 60_000;

export interface RecordedReply {
  parts: ReplyPart[];
  stop: Reply["stop"];
}

export async function requestReply(run: RunContext): Promise<RecordedReply> {
  const {
    journal,
    setup: { retry },
  } = run;
  for (let attempt = 1; ; ) {
    try {
      return await requestOnce(run);
    } catch (error) {
      run.signal.throwIfAborted();
      if (!(error instanceof ModelError)) throw error;
      const discard = journal.state.reply ? [endEarly(journal.state.reply, "discarded")] : [];
      if ((error.kind === "images" || error.kind === "reasoning") && journal.branch.conversation.holds(error.kind)) {
        await journal.record(...discard, { type: "context_stripped", what: error.kind });
        continue;
      }
      const delayMs = delayBeforeRetry(error, attempt++, retry);
      const { attempts } = retry;
      await journal.record(...discard, { type: "retry_scheduled", attempt, attempts, delayMs, reason: error.message });
      await pause(delayMs, run.signal);
    }
  }
}

/** Throws where there should be no retry. */
function delayBeforeRetry(error: ModelError, attempt: number, { attempts, baseDelayMs }: RetryPolicy): number {
  if (error.kind !== "transient") throw error;
  if (attempt >= attempts) throw attempt > 1 ? new Error(`${error.message} (tried ${attempt} times)`) : error;
  const asked = error.retryAfterMs;
  if (asked !== undefined && asked > LONGEST_ASKED_WAIT_MS) {
    throw new Error(`${error.message} (it asks to wait ${Math.ceil(asked / 60_000)} minutes)`);
  }
  const backoff = Math.min(baseDelayMs * 2 ** (attempt - 1), LONGEST_BACKOFF_MS);
  return Math.round(asked ?? backoff * (1 - Math.random() / 4));
}

async function requestOnce({ journal, setup, signal }: RunContext): Promise<RecordedReply> {
  signal.throwIfAborted();
  const [replyId, model] = [newId(), setup.modelFor(journal.state.settings.model)];
  await journal.record({ type: "reply_started", replyId, origin: model.origin });
  signal.throwIfAborted();

  const {
    branch: { conversation },
    sessionId,
    state,
  } = journal;
  const { system = "", tools = [] } = conversation.prefix ?? {};
  const messages = conversation.messages(model.origin);
  const lengths: number[] = [];
  const replying = model.reply(
    { sessionId, system, tools, messages, thinking: state.settings.thinking },
    signal,
    ({ part, kind, name, text }) => {
      const offset = lengths[part] ?? 0;
      lengths[part] = offset + text.length;
      journal.stream({ type: "delta", item: replyId, part, kind, name, offset, text });
    },
  );
  const { stop, usage, parts: received } = await abortable(replying, signal);

  const parts = received.map((part) => (part.type === "call" ? { ...part, id: newId() } : part));
  const isEmpty = stop === "complete" && !textOf(parts) && !parts.some((part) => part.type === "call");
  await journal.record({ type: "reply_ended", replyId, parts, stop: isEmpty ? "discarded" : stop, usage });
  if (!isEmpty) return { parts, stop };
  // Some models end a turn in silence after tool results, and would do so again if asked again.
  if (messages.at(-1)?.role === "tool")
    await journal.record({ type: "model_told", text: "Go on, or if the task is done, give your final answer." });
  throw new ModelError("transient", `${model.ref} sent an empty reply`);
}
