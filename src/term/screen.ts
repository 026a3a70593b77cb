/** A terminal that one program draws on: decoded input comes in, and frames go out no more often than is useful. */
import type { Frame } from "./frame.ts";
import { InlineSurface } from "./inline-surface.ts";
import { type Input, InputDecoder } from "./input.ts";
import { type Size, Tty } from "./tty.ts";

const FRAME_INTERVAL_MS = 33;
/** Dragging a window's edge sends many sizes, and only the last is worth a frame. */
const RESIZE_SETTLE_MS = 40;

export interface Scene {
  /** Lines for the scrollback, each given once. */
  finished: string[];
  live: Frame;
}

export interface Program {
  render(size: Size): Scene;
  handle(input: Input): void;
  hangUp(): void;
}

export class Screen {
  readonly #surface = new InlineSurface();
  readonly #tty: Tty;
  #timer?: Timer;
  #dueAt = Infinity;
  #drawnAt = -Infinity;
  #isClosed = false;

  constructor(private readonly program: Program) {
    const decoder = new InputDecoder((input) => {
      if (this.#isClosed) return;
      program.handle(input);
      this.#drawForKeys();
    });
    this.#tty = new Tty({
      onInput: (chunk) => decoder.push(chunk),
      onResize: () => this.#schedule(performance.now() + RESIZE_SETTLE_MS),
      onHangUp: () => program.hangUp(),
    });
  }

  /** Asks for a frame soon, or no later than `delayMs` from now. */
  invalidate(delayMs = 0): void {
    const dueAt = Math.max(performance.now() + delayMs, this.#drawnAt + FRAME_INTERVAL_MS);
    if (dueAt < this.#dueAt) this.#schedule(dueAt);
  }

  draw(): void {
    if (this.#isClosed) return;
    clearTimeout(this.#timer);
    this.#dueAt = Infinity;
    this.#drawnAt = performance.now();
    const { size } = this.#tty;
    const { finished, live } = this.program.render(size);
    this.#tty.write(this.#surface.draw(finished, live, size));
  }

  suspend(): void {
    this.#clearLiveArea([]);
    this.#tty.suspend();
  }

  /** Leaves the finished lines, then `lastLines`, and gives the terminal back. */
  close(lastLines: string[] = []): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#clearLiveArea(lastLines);
    this.#tty.close();
  }

  #clearLiveArea(finished: string[]): void {
    this.#tty.write(this.#surface.draw(finished, { rows: [] }, this.#tty.size));
  }

  /** Keys do not wait for the next frame, but all those of one read share one. */
  #drawForKeys(): void {
    if (this.#dueAt === 0) return;
    this.#dueAt = 0;
    queueMicrotask(() => this.draw());
  }

  #schedule(dueAt: number): void {
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(() => this.draw(), Math.max(0, dueAt - performance.now()));
  }
}
