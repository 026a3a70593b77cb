/** A terminal that one program draws on: decoded input comes in, and frames go out no more often than is useful. */
import { AlternateSurface } from "./alternate-surface.ts";
import type { Frame } from "./frame.ts";
import { InlineSurface } from "./inline-surface.ts";
import { type Input, InputDecoder } from "./input.ts";
import { type Mode, type Size, Tty } from "./tty.ts";
import { TerminalWindow } from "./window.ts";

const FRAME_INTERVAL_MS = 45;
/** Dragging a window's edge sends many sizes, and only the last is worth a frame. */
const RESIZE_SETTLE_MS = 40;

const PASTE: Mode = { on: "\x1b[?2004h", off: "\x1b[?2004l\x1b[0m\x1b[?25h" };
/** Kitty's and xterm's ways of telling Shift+Enter from Enter. */
const MODIFIED_KEYS: Mode = { on: "\x1b[>1u\x1b[>4;2m", off: "\x1b[>4;0m\x1b[<u" };
/** Kitty's mode is kept for each screen. The wheel sends arrow keys here, unless the mouse is reported. */
const ALTERNATE: Mode = { on: "\x1b[?1049h\x1b[>1u\x1b[?1007h", off: "\x1b[?1007l\x1b[<u\x1b[?1049l" };
const MOUSE: Mode = { on: "\x1b[?1000h\x1b[?1006h", off: "\x1b[?1006l\x1b[?1000l" };

export type Scene =
  /** `finished` are lines for the scrollback, each given once. */
  { kind: "inline"; finished: string[]; live: Frame } | { kind: "alternate"; frame: Frame; reportsWheel: boolean };

export interface Program {
  render(size: Size): Scene;
  handle(input: Input): void;
  hangUp(): void;
}

export class Screen {
  readonly window: TerminalWindow;
  readonly #inline = new InlineSurface();
  readonly #tty: Tty;
  #alternate?: AlternateSurface;
  #timer?: Timer;
  #dueAt = Infinity;
  #drawnAt = -Infinity;
  #status: "open" | "lent" | "closed" = "open";

  constructor(private readonly program: Program) {
    const onInput = (input: Input): void => {
      if (this.#status !== "open") return;
      program.handle(input);
      this.#drawForKeys();
    };
    const decoder = new InputDecoder(onInput, (reply) => {
      this.window.takeReply(reply);
      this.#drawForKeys();
    });
    this.#tty = new Tty({
      onInput: (chunk) => decoder.push(chunk),
      onResize: () => {
        // Even a resize that is undone at once may have cost the alternate screen some rows.
        this.#alternate &&= new AlternateSurface();
        this.#schedule(performance.now() + RESIZE_SETTLE_MS);
      },
      onHangUp: () => program.hangUp(),
    });
    this.#tty.setMode("paste", PASTE);
    this.#tty.setMode("keys", MODIFIED_KEYS);
    this.window = new TerminalWindow(this.#tty);
  }

  /** Asks for a frame soon, or no later than `delayMs` from now. */
  invalidate(delayMs = 0): void {
    const dueAt = Math.max(performance.now() + delayMs, this.#drawnAt + FRAME_INTERVAL_MS);
    if (dueAt < this.#dueAt) this.#schedule(dueAt);
  }

  draw(): void {
    clearTimeout(this.#timer);
    this.#dueAt = Infinity;
    if (this.#status !== "open") return;
    this.#drawnAt = performance.now();
    const { size } = this.#tty;
    this.#show(this.program.render(size), size);
  }

  /** For sequences that draw nothing. */
  write(sequence: string): void {
    this.#tty.write(sequence);
  }

  /** Gives the terminal to the shell or another program, and draws nothing until it is back. */
  async lend<T>(borrower: () => Promise<T>): Promise<T> {
    this.#stopDrawing("lent", []);
    try {
      return await this.#tty.lend(borrower);
    } finally {
      if (this.#status === "lent") this.#status = "open";
      this.draw();
    }
  }

  /** Leaves the finished lines, then `lastLines`, and gives the terminal back. */
  close(lastLines: string[] = []): void {
    if (this.#status === "closed") return;
    this.#stopDrawing("closed", lastLines);
    this.#tty.close();
  }

  #stopDrawing(status: "lent" | "closed", finished: string[]): void {
    this.#status = status;
    this.#show({ kind: "inline", finished, live: { rows: [] } }, this.#tty.size);
  }

  #show(scene: Scene, size: Size): void {
    const tty = this.#tty;
    if (scene.kind === "inline") {
      this.#alternate = undefined;
      tty.setMode("mouse", undefined);
      tty.setMode("alternate", undefined);
      tty.write(this.#inline.draw(scene.finished, scene.live, size));
      return;
    }
    // With no live area left behind, a resize meanwhile has nothing of ours to rewrap.
    if (!this.#alternate) tty.write(this.#inline.draw([], { rows: [] }, size));
    this.#alternate ??= new AlternateSurface();
    tty.setMode("alternate", ALTERNATE);
    tty.setMode("mouse", scene.reportsWheel ? MOUSE : undefined);
    tty.write(this.#alternate.draw(scene.frame, size));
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
