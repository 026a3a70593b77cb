/** The real terminal: its modes, size, input and output. Every way out of the process restores what this sets. */
import { writeSync } from "node:fs";

/** A state that the terminal is put in, and the way back. */
export interface Mode {
  on: string;
  off: string;
}

export interface Size {
  columns: number;
  rows: number;
}

export interface TtyListener {
  onInput(chunk: string): void;
  onResize(): void;
  /** The terminal has gone. */
  onHangUp(): void;
}

const KEY_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];

function swapListeners(
  signal: NodeJS.Signals,
  leaving: NodeJS.SignalsListener[],
  coming: NodeJS.SignalsListener[],
): void {
  for (const listener of coming) process.on(signal, listener);
  for (const listener of leaving) process.off(signal, listener);
}

/** Stops the process as Ctrl+Z does, until the shell resumes it. */
export async function suspendProcess(): Promise<void> {
  process.kill(0, "SIGTSTP");
}

export class Tty {
  #isRaw = false;
  #isClosed = false;
  readonly #modes = new Map<string, Mode>();
  readonly #restore = (): void => this.#leave();

  constructor(private readonly listener: TtyListener) {
    process.on("exit", this.#restore);
    process.on("SIGWINCH", listener.onResize);
    process.stdin
      .setEncoding("utf8")
      .on("data", listener.onInput)
      .on("end", listener.onHangUp)
      .on("error", listener.onHangUp);
    this.#enter();
  }

  /** Asked afresh each time: a resize takes effect before its signal arrives. */
  get size(): Size {
    const stdout = process.stdout as typeof process.stdout & { _refreshSize(): void };
    try {
      stdout._refreshSize();
    } catch {
      // The terminal has gone, and its last size will do.
    }
    return { columns: stdout.columns || 80, rows: stdout.rows || 24 };
  }

  write(text: string): void {
    for (let rest = Buffer.from(text); rest.length > 0; ) {
      try {
        rest = rest.subarray(writeSync(1, rest));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
        Bun.sleepSync(1);
      }
    }
  }

  /** Sets, changes or with no `mode` unsets the mode of that name. */
  setMode(name: string, mode: Mode | undefined): void {
    const current = this.#modes.get(name);
    if (current?.on === mode?.on) return;
    if (this.#isRaw) this.write(mode?.on ?? current?.off ?? "");
    if (mode) this.#modes.set(name, mode);
    else this.#modes.delete(name);
  }

  /** Lets another program have the terminal, as it was before Tiller. */
  async lend<T>(borrower: () => Promise<T>): Promise<T> {
    this.#leave();
    // The signals that keys now send are meant for the borrower.
    const ignore = (): void => {};
    const muted = KEY_SIGNALS.map((signal) => ({
      signal,
      listeners: process.listeners(signal) as NodeJS.SignalsListener[],
    }));
    for (const { signal, listeners } of muted) swapListeners(signal, listeners, [ignore]);
    try {
      return await borrower();
    } finally {
      for (const { signal, listeners } of muted) swapListeners(signal, [ignore], listeners);
      if (!this.#isClosed) this.#enter();
    }
  }

  close(): void {
    const { onInput, onResize, onHangUp } = this.listener;
    this.#isClosed = true;
    this.#leave();
    process.stdin.off("data", onInput).off("end", onHangUp);
    process.off("exit", this.#restore).off("SIGWINCH", onResize);
  }

  #enter(): void {
    this.#isRaw = true;
    process.stdin.setRawMode(true).resume();
    for (const mode of this.#modes.values()) this.write(mode.on);
  }

  #leave(): void {
    if (!this.#isRaw) return;
    this.#isRaw = false;
    for (const mode of [...this.#modes.values()].reverse()) this.write(mode.off);
    process.stdin.setRawMode(false).pause();
  }
}
