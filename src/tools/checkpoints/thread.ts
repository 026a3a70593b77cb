/**
 * Runs the engine on a thread of its own, so that scans, hashes and a busy database never hold up a key. This module is
 * both ends: a worker that loads it serves calls, which spares the executable a second entry point.
 */
import { messageOf } from "../../protocol/describe.ts";
import type { Places } from "./commands.ts";
import type { Engine } from "./engine.ts";

declare const self: Worker;

type Thread = Worker & Pick<Bun.Worker, "ref" | "unref">;
type Method = keyof Engine;

interface Request {
  number: number;
  places: Places;
  method: Method;
  args: unknown[];
}

type Reply = { number: number; value: unknown } | { number: number; error: string };

export class EngineThread {
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #worker?: Thread;
  #calls = 0;

  constructor(private readonly places: Places) {}

  call<M extends Method>(method: M, ...args: Parameters<Engine[M]>): ReturnType<Engine[M]> {
    const [number, reply] = [++this.#calls, Promise.withResolvers<unknown>()];
    this.#waiting.set(number, reply);
    this.#worker ??= this.#start();
    this.#worker.ref();
    this.#worker.postMessage({ number, places: this.places, method, args } satisfies Request);
    return reply.promise as ReturnType<Engine[M]>;
  }

  #start(): Thread {
    const worker = new Worker(import.meta.url) as Thread;
    let cause = "it gave no reason";
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      const reply = this.#waiting.get(data.number);
      this.#waiting.delete(data.number);
      if (this.#waiting.size === 0) worker.unref();
      if ("error" in data) reply?.reject(new Error(data.error));
      else reply?.resolve(data.value);
    };
    worker.onerror = ({ message }) => {
      cause = message;
    };
    worker.addEventListener("close", () => {
      this.#worker = undefined;
      for (const { reject } of this.#waiting.values())
        reject(new Error(`The thread for checkpoints stopped: ${cause}`));
      this.#waiting.clear();
    });
    return worker;
  }
}

function serve(): void {
  let engine: Promise<Engine> | undefined;
  self.onmessage = async ({ data: { number, places, method, args } }: MessageEvent<Request>) => {
    try {
      engine ??= import("./engine.ts").then(({ Engine }) => new Engine(places));
      const loaded = await engine;
      self.postMessage({ number, value: await Reflect.apply(loaded[method], loaded, args) } satisfies Reply);
    } catch (error) {
      self.postMessage({ number, error: messageOf(error) } satisfies Reply);
    }
  };
}

if (!Bun.isMainThread) serve();
