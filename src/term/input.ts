/** Bytes from the terminal into keys and pastes. */
import { decodePrintableKey, parseKey, StdinBuffer } from "./pi-tui.ts";

/** A terminal sends a key's sequence in one write, so a lone Esc need not wait long for more. */
const ESCAPE_WAIT_MS = 5;
/** Chunks that follow a burst this closely are more of the same paste. */
const BURST_GAP_MS = 20;
/** What terminals send for Shift+Enter when they are set up by hand. */
const NEWLINE_SEQUENCES = new Set(["\n", "\x1b\r", "\x1b[13;2~"]);

export type Input =
  /** `name` is like "ctrl+c" or "enter", `text` is what the key types, and `sequence` is what the terminal sent. */
  { kind: "key"; name: string; text?: string; sequence: string } | { kind: "paste"; text: string };

export class InputDecoder {
  readonly #sequences = new StdinBuffer({ escapeTimeout: ESCAPE_WAIT_MS });
  #isInMarkedPaste = false;
  #burst = "";
  #burstTimer?: Timer;

  constructor(private readonly onInput: (input: Input) => void) {
    this.#sequences.on("data", (sequence) => onInput(keyOf(sequence)));
    this.#sequences.on("paste", (text) => {
      this.#isInMarkedPaste = false;
      onInput({ kind: "paste", text });
    });
  }

  push(chunk: string): void {
    const pending = this.#sequences.getBuffer();
    this.#isInMarkedPaste ||= (pending + chunk).includes("\x1b[200~");
    const isPlain = !this.#isInMarkedPaste && !pending && !/[^\P{Cc}\t\r\n]/u.test(chunk);
    // Nobody types a line end and more in one read: that is a paste from a terminal that does not mark them.
    if (isPlain && (this.#burst || /[\r\n]./s.test(chunk))) {
      this.#burst += chunk;
      clearTimeout(this.#burstTimer);
      this.#burstTimer = setTimeout(() => this.#endBurst(), BURST_GAP_MS);
    } else {
      this.#endBurst();
      this.#sequences.process(chunk);
    }
  }

  #endBurst(): void {
    const text = this.#burst;
    this.#burst = "";
    if (text) this.onInput({ kind: "paste", text });
  }
}

function keyOf(sequence: string): Input {
  const name = NEWLINE_SEQUENCES.has(sequence) ? "shift+enter" : (parseKey(sequence) ?? "");
  return { kind: "key", name, text: /\p{Cc}/u.test(sequence) ? decodePrintableKey(sequence) : sequence, sequence };
}
