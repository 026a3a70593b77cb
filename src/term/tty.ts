/** The real terminal: its modes, size, input and output. Every way out of the process restores what this sets. */
import { writeSync } from "node:fs";

/** Bracketed paste; then kitty's and xterm's ways of telling Shift+Enter from Enter. */
const MODES_ON = "\x1b[?2004h\x1b[>1u\x1b[>4;2m";
const MODES_OFF = "\x1b[>4;0m\x1b[<u\x1b[?2004l\x1b[0m\x1b[?25h";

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

export class Tty {
  #isRaw = false;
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

  /** Stops the process as Ctrl+Z does, and returns once the shell has resumed it. */
  suspend(): void {
    this.#leave();
    process.kill(0, "SIGTSTP");
    this.#enter();
  }

  close(): void {
    const { onInput, onResize, onHangUp } = this.listener;
    this.#leave();
    process.stdin.off("data", onInput).off("end", onHangUp);
    process.off("exit", this.#restore).off("SIGWINCH", onResize);
  }

  #enter(): void {
    this.#isRaw = true;
    process.stdin.setRawMode(true).resume();
    this.write(MODES_ON);
  }

  #leave(): void {
    if (!this.#isRaw) return;
    this.#isRaw = false;
    this.write(MODES_OFF);
    process.stdin.setRawMode(false).pause();
  }
}
