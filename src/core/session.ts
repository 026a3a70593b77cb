/**
 * The owner of one session. Commands pass through its mailbox one at a time. Every accepted prompt gets exactly one
 * `run_ended`: from this owner, or from the next if this one dies.
 */

import type { Artifact } from "../protocol/artifacts.ts";
import { type Command, type Project, type SessionClient, Unavailable } from "../protocol/client.ts";
import type { SessionCommands } from "../protocol/commands.ts";
import type { ContextReport } from "../protocol/context.ts";
import type { EventBody, Prompt, Settings, Update } from "../protocol/events.ts";
import type { Permissions } from "../protocol/permissions.ts";
import { entriesAfter, type SessionState } from "../protocol/state.ts";
import { isOpen, outlivesTiller } from "../protocol/task-states.ts";
import { checkPrompt } from "./admission.ts";
import { Conversation } from "./conversation.ts";
import { Features } from "./features.ts";
import type { Happening, Reaction } from "./happenings.ts";
import { Journal } from "./journal.ts";
import { afterLastOwner } from "./loose-ends.ts";
import { SessionOutlet } from "./outlet.ts";
import { Questions } from "./questions.ts";
import { Rewinder } from "./rewinder.ts";
import { HANDOVER, Runner } from "./runner.ts";
import type { SessionSetup } from "./session-setup.ts";
import type { Lease, Store } from "./store.ts";
import { newPrefix } from "./system-prompt.ts";
import { Tasks } from "./tasks.ts";
import { pause, SerialQueue } from "./waiting.ts";

const MOST_WAITING_PROMPTS = 100;
/** By then the first screen is drawn, and the first keys have been taken. */
const START_DELAY_MS = 150;
const FAREWELL_MS = 1500;
const HANDOVER_LOOK_MS = 20;
const AGENTS_STOPPED =
  "This session has moved to another process, which stopped your sub-agents. Resume those that you still need.";
/** With no word from the user. It keeps a model that always starts another task from going on for ever. */
const MOST_WAKES = 25;

const wakingPrompt = (): Prompt => ({ runId: crypto.randomUUID(), content: [], wakes: true });

export class Session implements SessionClient {
  readonly sessionId: string;
  readonly project: Project;
  readonly permissions: Permissions;
  readonly rewinds: Rewinder;
  readonly commands: SessionCommands;
  readonly tasks: Tasks;
  readonly #outlet: SessionOutlet;
  readonly #features: Features;
  readonly #closing = new AbortController();
  #started?: Promise<void>;
  #startTimer?: Timer;
  readonly #wasUsed: boolean;
  readonly #mailbox = new SerialQueue();
  readonly #questions: Questions;
  readonly #runner: Runner;
  /** The cancel watermark. A prompt takes the controller in force when it is sent; a cancel aborts it and sets a new one. */
  #watermark = new AbortController();
  #wakesLeft = 0;
  #closed?: Promise<void>;

  private constructor(
    private readonly journal: Journal,
    private readonly setup: SessionSetup,
  ) {
    this.sessionId = journal.sessionId;
    this.#wasUsed = journal.state.isUsed;
    const outlet = new SessionOutlet(journal, setup, {
      client: this,
      reload: () => features.reload(),
      onDialog: ({ title }) =>
        void this.#outside({ type: "notification", kind: "dialog", message: title }).catch(() => {}),
    });
    const features = new Features(setup.createFeatures(outlet), (text) => outlet.warn(text));
    [this.#outlet, this.#features] = [outlet, features];
    this.commands = features.forClients(() => this.#start());
    this.project = {
      ...setup.project,
      findFiles: async (query, limit) => {
        const [others, files] = await Promise.all([features.complete(query), setup.project.findFiles(query, limit)]);
        return [...files.slice(0, limit - Math.min(others.length, limit >> 1)), ...others].slice(0, limit);
      },
    };
    this.permissions = {
      ...setup.rules,
      explain: async (text) => (await import("./explaining.ts")).explain(text, journal, setup.policy),
      trust: (seen) => setup.rules.trust(seen).finally(() => features.reload()),
    };
    this.rewinds = new Rewinder(journal, setup);
    this.#questions = new Questions(journal, setup);
    this.tasks = new Tasks(journal, features, () => this.#wakeModel());
    const shared = { journal, setup, questions: this.#questions, features, outlet, tasks: this.tasks };
    this.#runner = new Runner(
      { ...shared, outside: (happening) => this.#outside(happening), start: () => this.#start() },
      ({ outcome }) => {
        // A run that failed or met a limit would only do so again.
        if (outcome === "failed" || outcome === "stopped") this.#wakesLeft = 0;
        this.#wakeModel();
      },
    );
  }

  static async open(store: Store, lease: Lease, setup: SessionSetup): Promise<Session> {
    const journal = await Journal.open(store, lease, setup.masker);
    const { cwd, model, thinking, parent, inheritance, isServed = false } = setup;
    if (inheritance) await journal.record(...inheritance);
    if (parent) journal.onStored = (events) => parent.hear(events, journal.state.settings.model);
    const [session, { state }] = [new Session(journal, setup), journal];
    const start: EventBody[] = state.cwd === cwd ? [] : [{ type: "session_started", cwd }];
    const moved = `The working folder is now ${cwd}, and no longer ${state.cwd}. Read a file again before you rely on it.`;
    if (state.cwd && state.cwd !== cwd && !parent)
      start.push(
        { type: "warned", text: `${state.cwd} is gone, so this session goes on in ${cwd}.` },
        { type: "model_told", text: moved },
      );
    const keepsMode = isServed && state.seq > 0 && state.settings.mode !== "bypassPermissions";
    const [mode, goesOn] = [keepsMode ? undefined : setup.mode, isServed && state.isHandedOver === true];
    await journal.record(...afterLastOwner(state, { goesOn }), ...start, ...session.#change({ model, mode, thinking }));
    if (goesOn) session.#goOn();
    if (state.tasks.some(isOpen)) await session.tasks.look();
    if (setup.isAttended && !goesOn) session.#awaitSparkJobs();
    if (setup.isAttended && !isServed) session.#startTimer = setTimeout(() => session.#start(), START_DELAY_MS);
    return session;
  }

  /** Aborts when the log can no longer be written, as when another owner has taken over. */
  get failed(): AbortSignal {
    return this.journal.failed;
  }

  async artifact(seq: number): Promise<Artifact> {
    const event = await this.journal.readEvent(seq);
    if (event?.type !== "artifact_added") throw new Error("There is no such artifact.");
    return event.artifact;
  }

  async snapshot(): Promise<SessionState> {
    return this.journal.state;
  }

  follow(seq: number, signal?: AbortSignal): AsyncIterable<Update[]> {
    return this.journal.follow(seq, signal);
  }

  async describeContext(): Promise<ContextReport> {
    const { reportOn } = await import("./compaction/report.ts");
    const { journal, setup } = this;
    let { conversation } = await journal.loadBranch();
    if (!conversation.prefix) {
      conversation = new Conversation();
      const sources = { setup, journal, features: this.#features, signal: this.#closing.signal };
      conversation.apply({ ...(await newPrefix(sources)), seq: 0, parent: 0, at: 0 });
    }
    return reportOn(conversation, journal.state.settings.contextWindow);
  }

  async send(command: Command): Promise<void> {
    if (this.#closed) throw new Unavailable("The session is closed.");
    switch (command.type) {
      case "prompt": {
        const { signal } = this.#watermark;
        return this.#mailbox.add(() => this.#accept(command, signal));
      }
      case "answer":
        return this.#mailbox.add(() =>
          this.#questions.answer(command.questionId, { answer: command.answer, by: "user", who: command.who }),
        );
      case "respond":
        return this.#mailbox.add(() => this.#outlet.respond(command.dialogId, command.answer, command.who));
      case "configure":
        return this.#mailbox.add(() => this.journal.record(...this.#change(command)));
      case "rename":
        return this.#mailbox.add(() => this.journal.record({ type: "session_named", name: command.name }));
      case "background":
        return this.tasks.moveToBackground();
      case "stop_task":
        return this.tasks.stop(command.taskId, command.by ?? "user");
      case "rewind":
        return this.#mailbox.add(() => this.rewinds.rewind(command));
      case "withdraw":
        return this.#mailbox.add(() => this.#runner.withdraw());
      case "cancel":
        return this.#cancel();
    }
  }

  /** Cancels what is running, stores its end, and lets another owner have the session. */
  close(): Promise<void> {
    return this.#close();
  }

  /**
   * Closes it between two steps, for a server to go on with the run. What can goes on as a job, and any other call is
   * waited for. If the signal aborts first, this rejects, and the session goes on here.
   */
  async handOver(signal: AbortSignal): Promise<void> {
    for (; !this.#runner.canPause; await pause(HANDOVER_LOOK_MS, signal)) this.tasks.moveToBackground();
    return this.#close(HANDOVER);
  }

  /** For when there is no time left. A run that cannot pause is cancelled, but the prompts behind it still wait. */
  handOverNow(): Promise<void> {
    if (!this.#runner.canPause) this.#runner.cancelCurrent();
    return this.#close(HANDOVER);
  }

  #close(reason?: typeof HANDOVER): Promise<void> {
    clearTimeout(this.#startTimer);
    const hasAgents = this.tasks.all.some((task) => isOpen(task) && !outlivesTiller(task));
    this.#closed ??= this.#cancel(reason)
      .then(() => this.tasks.close())
      .then(() => reason && this.#leaveWord(hasAgents))
      .then(() => this.#takeLeave())
      .finally(() => this.journal.close())
      .finally(() => Promise.all([this.#features.close(), this.setup.close?.()]));
    return this.#closed;
  }

  #leaveWord(hadAgents: boolean): Promise<void> {
    const told: EventBody[] = hadAgents ? [{ type: "model_told", text: AGENTS_STOPPED }] : [];
    if (hadAgents && !this.journal.state.run) told.push({ type: "prompt_accepted", ...wakingPrompt() });
    return this.journal.record(...told, { type: "handed_over" });
  }

  #goOn(): void {
    const [{ run, waiting }, { signal }] = [this.journal.state, this.#watermark];
    this.#wakesLeft = MOST_WAKES;
    for (const { id } of this.tasks.all.filter(isOpen)) this.tasks.await(id, signal);
    if (run) this.#runner.add({ runId: run.id, content: [] }, signal, true);
    for (const prompt of waiting) this.#runner.add(prompt, signal);
  }

  /** The model was told that their ends would wake it. A run that was cut short is for the user to take up. */
  #awaitSparkJobs(): void {
    const jobs = this.tasks.all.filter((task) => isOpen(task) && task.kind === "spark");
    if (jobs.length === 0) return;
    for (const { id } of jobs) this.tasks.await(id, this.#watermark.signal);
    const lastEnd = entriesAfter(this.journal.state.transcript, 0).findLast((entry) => entry.kind === "end");
    if (lastEnd?.outcome === "completed") this.#wakesLeft = MOST_WAKES;
  }

  async #takeLeave(): Promise<void> {
    this.#closing.abort();
    await this.#outlet.withdrawDialogs();
    if (this.#started && this.#features.hear("session_end"))
      await this.#outside({ type: "session_end" }, AbortSignal.timeout(FAREWELL_MS)).catch(() => {});
  }

  #start(): Promise<void> {
    if (this.#started) return this.#started;
    this.#features.start();
    const source = this.#wasUsed ? "resume" : "startup";
    this.#started = this.#outside({ type: "session_start", source }).then(
      ({ tell = [] }) => {
        for (const { text } of tell) this.#outlet.tell(text);
      },
      () => {},
    );
    return this.#started;
  }

  #outside(happening: Happening, signal = this.#closing.signal): Promise<Reaction> {
    return this.#features.react(happening, { signal, mayRead: async () => false });
  }

  async #cancel(reason?: Error): Promise<void> {
    // The abort does not queue: Esc must close the connection even while the store is busy.
    this.#watermark.abort(reason);
    this.#watermark = new AbortController();
    const { drained } = await this.#mailbox.add(async () => ({ drained: this.#runner.drained() }));
    await drained;
  }

  /** Starts a run that nobody typed, if the model is idle and a task that it was waiting for has ended. */
  #wakeModel(): void {
    if (!this.tasks.isModelWanted || !this.setup.isAttended || this.setup.parent) return;
    const { signal } = this.#watermark;
    const waking = this.#mailbox.add(async () => {
      const { run, waiting } = this.journal.state;
      if (run || waiting.length > 0 || this.#closed || !this.tasks.isModelWanted || this.#wakesLeft === 0) return;
      this.#wakesLeft--;
      const prompt = wakingPrompt();
      await this.journal.record({ type: "prompt_accepted", ...prompt });
      this.#runner.add(prompt, signal);
    });
    waking.catch(() => {
      // Followers are told why the log cannot be written.
    });
  }

  async #accept(
    { runId, content, typed, steers, shell, compacts, command, mentions, who }: Prompt,
    cancelled: AbortSignal,
  ): Promise<void> {
    const { journal } = this;
    if (journal.facts.runIds.includes(runId)) return;
    const prompt = {
      runId,
      content,
      typed,
      steers: steers && !compacts,
      shell,
      compacts,
      command,
      who,
      mentions: mentions?.filter((each) => this.#features.callFor(each) || this.setup.exists(each)),
    };
    checkPrompt(prompt);
    if (journal.state.waiting.length >= MOST_WAITING_PROMPTS) {
      throw new Error(`${MOST_WAITING_PROMPTS} prompts are waiting already.`);
    }
    await journal.record({ type: "prompt_accepted", ...prompt });
    this.#wakesLeft = MOST_WAKES;
    this.#runner.add(prompt, cancelled);
    await this.#questions.dropPlanOffer();
  }

  #change(wanted: Partial<Settings>): EventBody[] {
    const { settings: current } = this.journal.state;
    const { ref, contextWindow } = this.setup.modelFor(wanted.model ?? current.model);
    const { thinking = current.thinking, mode = current.mode } = wanted;
    // What has been learned of a model's window holds until a restart, and after one if nothing better is known.
    const isSameModel = ref === current.model;
    const learned = isSameModel && (!wanted.model || !contextWindow) ? current.contextWindow : undefined;
    const settings = { model: ref, contextWindow: learned ?? contextWindow, thinking, mode };
    return Bun.deepEquals(current, settings) ? [] : [{ type: "settings_changed", settings }];
  }
}
