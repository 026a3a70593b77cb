/**
 * DuckDB, in processes of its own, so that no query can block a key or take the session down. Each process runs one
 * request at a time, and one is kept warm.
 */
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { ToolError } from "../core/tool.ts";
import { abortable } from "../core/waiting.ts";
import { counted } from "../protocol/describe.ts";
import { endWithTiller } from "../tools/process/reaper.ts";
import { selfCommand } from "../tools/process/self.ts";
import type { Bounds, Limits, Outcome, Query, Reply, Request, Source } from "./messages.ts";

const MOST_PROCESSES = 4;
const INTERRUPT_GRACE_MS = 500;
const IDLE_MS = 600_000;
const MEMORY_SHARE = 0.25;

export interface Watcher {
  signal: AbortSignal;
  showOutput?(text: string): void;
}

class EngineProcess {
  readonly #child: Bun.Subprocess;
  readonly ended: Promise<void>;
  #hear?: (reply: Reply) => void;
  isUsable = true;

  constructor(readonly bounds: Bounds) {
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tiller-data-")));
    this.#child = Bun.spawn(selfCommand("__data", scratch, JSON.stringify(bounds)), {
      cwd: scratch,
      env: { HOME: scratch, TZ: "UTC" },
      detached: true,
      stdio: ["ignore", "ignore", "ignore"],
      ipc: (reply: Reply) => this.#hear?.(reply),
    });
    const release = endWithTiller(this.#child.pid);
    this.ended = this.#child.exited.then(async () => {
      this.isUsable = false;
      release();
      const how = this.#child.signalCode ?? `exit code ${this.#child.exitCode}`;
      const message = `The query engine stopped (${how}), perhaps for lack of memory. The next query starts it again.`;
      this.#hear?.({ type: "failed", message });
      await rm(scratch, { recursive: true, force: true }).catch(() => {});
    });
  }

  async ask(request: Request, { signal, showOutput }: Watcher): Promise<unknown> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    this.#hear = (reply) => {
      if (reply.type === "progress") return showOutput?.(`${reply.text}\n`);
      this.#hear = undefined;
      if (reply.type === "done") resolve(reply.value);
      else reject(new ToolError(reply.message));
    };
    this.#child.send(request);
    try {
      return await abortable(promise, signal);
    } finally {
      await this.#stop(promise);
    }
  }

  async #stop(work: Promise<unknown>): Promise<void> {
    if (!this.#hear) return;
    const timer = setTimeout(() => this.kill(), INTERRUPT_GRACE_MS);
    this.#child.send({ type: "interrupt" } satisfies Request);
    await work.catch(() => {});
    clearTimeout(timer);
  }

  kill(): Promise<void> {
    this.isUsable = false;
    this.#child.kill("SIGKILL");
    return this.ended;
  }
}

export class Engine {
  readonly #busy = new Set<EngineProcess>();
  #idle?: EngineProcess;
  #idleTimer?: Timer;
  #vacancy = Promise.withResolvers<void>();

  constructor(private readonly configured: () => Partial<Limits> | undefined = () => undefined) {}

  get #limits(): Limits {
    const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
    const memoryMb = Math.round((memory * MEMORY_SHARE) / 1e6);
    return { memoryMb, spillMb: 10_000, timeoutSeconds: 600, ...this.configured() };
  }

  /** The paths and patterns that a query names. It opens none of them. */
  namesIn(sql: string, watcher: Watcher): Promise<string[]> {
    return this.#ask({ type: "list_names", sql }, watcher) as Promise<string[]>;
  }

  /** The query can reach no file but those of `sources`. */
  run(query: Query, sources: Source[], watcher: Watcher): Promise<Outcome> {
    return this.#ask({ type: "run", query, sources }, watcher) as Promise<Outcome>;
  }

  async close(): Promise<void> {
    clearTimeout(this.#idleTimer);
    await Promise.all([this.#idle, ...this.#busy].map((each) => each?.kill()));
  }

  async #ask(request: Request, { signal, showOutput }: Watcher): Promise<unknown> {
    while (this.#busy.size >= MOST_PROCESSES) await abortable(this.#vacancy.promise, signal);
    const { timeoutSeconds, ...bounds } = this.#limits;
    const taken = this.#take(bounds);
    const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
    try {
      return await taken.ask(request, { signal: AbortSignal.any([signal, timeout]), showOutput });
    } catch (error) {
      if (signal.aborted || !timeout.aborted) throw error;
      throw new ToolError(
        `The query was stopped after ${counted(timeoutSeconds, "second")}, which is data.timeoutSeconds in the config.`,
      );
    } finally {
      this.#release(taken);
    }
  }

  #take(bounds: Bounds): EngineProcess {
    if (!Bun.deepEquals(this.#idle?.bounds, bounds)) void this.#idle?.kill();
    const taken = this.#idle?.isUsable ? this.#idle : new EngineProcess(bounds);
    this.#idle = undefined;
    this.#busy.add(taken);
    return taken;
  }

  #release(used: EngineProcess): void {
    this.#busy.delete(used);
    void this.#idle?.kill();
    this.#idle = used;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#idle?.kill(), IDLE_MS).unref();
    this.#vacancy.resolve();
    this.#vacancy = Promise.withResolvers();
  }
}
