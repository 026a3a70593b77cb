/**
 * The owner of one session. Commands pass through its mailbox one at a time, and prompts run one at a time, in order.
 * Every accepted prompt gets exactly one `run_ended`: from its run, or from the next owner if this one dies.
 */
import type { Command, SessionClient } from "../protocol/client.ts";
import type { Content } from "../protocol/content.ts";
import { messageOf } from "../protocol/describe.ts";
import type { EventBody, Settings, Update } from "../protocol/events.ts";
import type { SessionState } from "../protocol/state.ts";
import { declare } from "./arguments.ts";
import { Journal } from "./journal.ts";
import { afterCrash, looseEnds } from "./loose-ends.ts";
import type { Model } from "./model.ts";
import type { Policy } from "./policy.ts";
import { Questions } from "./questions.ts";
import type { RetryPolicy } from "./run-context.ts";
import type { Lease, Store } from "./store.ts";
import { systemPrompt } from "./system-prompt.ts";
import type { Tool } from "./tool.ts";
import { type Ending, runTurns } from "./turn-loop.ts";
import { SerialQueue } from "./waiting.ts";

const MOST_WAITING_PROMPTS = 100;

export interface SessionSetup extends Pick<Settings, "mode" | "thinking"> {
  cwd: string;
  model: Model;
  policy: Policy;
  retry: RetryPolicy;
  /** Whether anybody can answer a question. */
  isAttended: boolean;
  loadTools(): Promise<Tool[]>;
  loadInstructions(): Promise<string>;
}

export class Session implements SessionClient {
  readonly #mailbox = new SerialQueue();
  readonly #runs = new SerialQueue();
  readonly #questions: Questions;
  /** The cancel watermark. A prompt takes the controller in force when it is sent; a cancel aborts it and sets a new one. */
  #watermark = new AbortController();
  #closed?: Promise<void>;

  private constructor(
    private readonly journal: Journal,
    private readonly setup: SessionSetup,
  ) {
    this.#questions = new Questions(journal, setup.isAttended);
  }

  static async open(store: Store, lease: Lease, setup: SessionSetup): Promise<Session> {
    const journal = await Journal.open(store, lease);
    const { cwd, model, mode, thinking } = setup;
    const settings: Settings = { model: model.ref, contextWindow: model.contextWindow, thinking, mode };
    const opening = afterCrash(journal.state);
    if (journal.state.cwd !== cwd) opening.push({ type: "session_started", cwd });
    if (!Bun.deepEquals(journal.state.settings, settings)) opening.push({ type: "settings_changed", settings });
    await journal.record(...opening);
    return new Session(journal, setup);
  }

  get sessionId(): string {
    return this.journal.sessionId;
  }

  async snapshot(): Promise<SessionState> {
    return this.journal.state;
  }

  follow(seq: number, signal?: AbortSignal): AsyncIterable<Update[]> {
    return this.journal.follow(seq, signal);
  }

  async send(command: Command): Promise<void> {
    if (this.#closed) throw new Error("The session is closed.");
    switch (command.type) {
      case "prompt": {
        const { signal } = this.#watermark;
        return this.#mailbox.add(() => this.#accept(command.runId, command.content, signal));
      }
      case "answer":
        return this.#mailbox.add(() => this.#questions.answer(command.questionId, command.answer));
      case "cancel":
        return this.#cancel();
    }
  }

  /** Cancels what is running, stores its end, and lets another owner have the session. */
  close(): Promise<void> {
    this.#closed ??= this.#cancel().then(() => this.journal.close());
    return this.#closed;
  }

  async #cancel(): Promise<void> {
    // The abort does not queue: Esc must close the connection even while the store is busy.
    this.#watermark.abort();
    this.#watermark = new AbortController();
    const { ended } = await this.#mailbox.add(async () => ({ ended: this.#runs.add(async () => {}) }));
    await ended;
  }

  async #accept(runId: string, content: Content[], cancelled: AbortSignal): Promise<void> {
    const { journal } = this;
    if (journal.facts.runIds.has(runId)) return;
    if (!content.some((part) => part.type === "image" || part.text.trim())) throw new Error("The prompt is empty.");
    if (journal.state.waiting.length >= MOST_WAITING_PROMPTS) {
      throw new Error(`${MOST_WAITING_PROMPTS} prompts are waiting already.`);
    }
    await journal.record({ type: "prompt_accepted", runId, content });
    this.#runs
      .add(async () => {
        const ending = await this.#run(runId, AbortSignal.any([cancelled, journal.failed]));
        await journal.record(...looseEnds(journal.state), { type: "run_ended", runId, ...ending });
      })
      .catch(() => {
        // The log cannot be written. Followers are told so, and the next owner ends the run.
      });
  }

  async #run(runId: string, signal: AbortSignal): Promise<Ending> {
    const { journal, setup } = this;
    try {
      signal.throwIfAborted();
      await journal.record({ type: "run_started", runId });
      const [tools, instructions] = await Promise.all([setup.loadTools(), setup.loadInstructions()]);
      await journal.record(...this.#briefing(tools, instructions));
      const { model, policy, retry } = setup;
      return await runTurns({ journal, model, tools, policy, retry, signal, questions: this.#questions });
    } catch (error) {
      return signal.aborted ? { outcome: "cancelled" } : { outcome: "failed", reason: messageOf(error) };
    }
  }

  /** The prefix is set once. Instructions that change later are news, and news goes at the end. */
  #briefing(tools: Tool[], instructions: string): EventBody[] {
    const { conversation, state } = this.journal;
    if (!conversation.prefix) {
      return [{ type: "prefix_set", system: systemPrompt(state.cwd), instructions, tools: tools.map(declare) }];
    }
    return conversation.instructions === instructions ? [] : [{ type: "instructions_changed", instructions }];
  }
}
