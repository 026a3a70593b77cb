/** Bytes from the terminal into keys and pastes. */
import { decodePrintableKey, parseKey, StdinBuffer } from "./pi-tui.ts";

/** A terminal sends a key's sequence in one write, so a lone Esc need not wait long for more. */
const ESCAPE_WAIT_MS = 5;
/** Chunks that follow a burst this closely are more of the same paste. */
const BURST_GAP_MS = 20;
/** A paste whose end marker was lost must not swallow the keys for ever. */
const PASTE_SILENCE_MS = 1000;
/** Sequences that pi-tui would name otherwise. Terminals that are set up by hand send the first two for Shift+Enter. */
const NAMES = new Map([
  ["\x1b\r", "shift+enter"],
  ["\x1b[13;2~", "shift+enter"],
  ["\n", "ctrl+j"],
  ["\x1bb", "alt+b"],
  ["\x1bf", "alt+f"],
]);
const REPLY = /^\x1b(\]|\[[IO]$|\[\?)/;
const WHEEL = /^\x1b\[<6([45]);/;

export type Input =
  /** `name` is like "ctrl+c", "enter" or "wheelUp", and `text` is what the key types. */
  { kind: "key"; name: string; text?: string } | { kind: "paste"; text: string };

export class InputDecoder {
  readonly #sequences = new StdinBuffer({ escapeTimeout: ESCAPE_WAIT_MS });
  #isInMarkedPaste = false;
  #pasteTimer?: Timer;
  #burst = "";
  #burstTimer?: Timer;

  /** `onReply` gets what the terminal itself says: answers to queries, and changes of focus. */
  constructor(
    private readonly onInput: (input: Input) => void,
    onReply: (sequence: string) => void = () => {},
  ) {
    let highSurrogate = "";
    this.#sequences.on("data", (sequence) => {
      const whole = highSurrogate + sequence;
      highSurrogate = /^[\ud800-\udbff]$/.test(sequence) ? sequence : "";
      if (highSurrogate) return;
      if (whole.length > 2 && REPLY.test(whole)) onReply(whole);
      else for (const each of whole === "\x1b\x1b" ? whole : [whole]) onInput(keyOf(each));
    });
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
    clearTimeout(this.#pasteTimer);
    if (this.#isInMarkedPaste)
      this.#pasteTimer = setTimeout(() => this.#sequences.process("\x1b[201~"), PASTE_SILENCE_MS);
  }

  #endBurst(): void {
    const text = this.#burst;
    this.#burst = "";
    if (text) this.onInput({ kind: "paste", text });
  }
}

function keyOf(sequence: string): Input {
  const wheel = WHEEL.exec(sequence)?.[1];
  if (wheel) return { kind: "key", name: wheel === "4" ? "wheelUp" : "wheelDown" };
  const name = NAMES.get(sequence) ?? parseKey(sequence) ?? "";
  const text = name === "shift+space" ? " " : /\p{Cc}/u.test(sequence) ? decodePrintableKey(sequence) : sequence;
  return { kind: "key", name, text };
}
