/** A command's output, however much there is, in fixed memory: for the model its two ends, for the user the latest. */
import { characterStart, MAX_BODY_BYTES, sizeInWords } from "../results.ts";

/** Failures tend to be reported last, so the tail gets the larger share. */
const HEAD_BYTES = 16_000;
const TAIL_BYTES = MAX_BODY_BYTES - HEAD_BYTES;
/** Of each end. More than is shown, since escape codes are still to be taken out. */
const KEPT_LENGTH = 100_000;
const LIVE_INTERVAL_MS = 30;
const LIVE_LENGTH = 8000;

const lastOf = (text: string, length: number): string =>
  text.length > length ? text.slice(characterStart(text, text.length - length)) : text;

export class HeadAndTail {
  #head = "";
  #tail = "";
  #isWhole = true;
  #bytes = 0;

  add(text: string): void {
    this.#bytes += Buffer.byteLength(text);
    const room = this.#tail ? 0 : characterStart(text, Math.max(0, KEPT_LENGTH - this.#head.length));
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length <= 2 * KEPT_LENGTH) return;
    this.#tail = lastOf(this.#tail, KEPT_LENGTH);
    this.#isWhole = false;
  }

  /** Without escape codes, and within the size of a result. */
  text(): string {
    const clean = (text: string): Buffer => Buffer.from(Bun.stripANSI(text));
    const whole = this.#isWhole ? clean(this.#head + this.#tail) : undefined;
    if (whole && whole.length <= MAX_BODY_BYTES) return whole.toString();
    const head = firstBytes(whole ?? clean(this.#head), HEAD_BYTES);
    const tail = lastBytes(whole ?? clean(this.#tail), TAIL_BYTES);
    const cut = sizeInWords((whole?.length ?? this.#bytes) - head.length - tail.length);
    return `${head}\n[${cut} of output cut here. To see it, filter the output or send it to a file.]\n${tail}`;
  }
}

const continuesCharacter = (byte = 0): boolean => (byte & 0xc0) === 0x80;

function firstBytes(utf8: Buffer, count: number): Buffer {
  let end = count;
  while (continuesCharacter(utf8[end])) end--;
  return utf8.subarray(0, end);
}

function lastBytes(utf8: Buffer, count: number): Buffer {
  let start = Math.max(0, utf8.length - count);
  while (continuesCharacter(utf8[start])) start++;
  return utf8.subarray(start);
}

/** Shows output at a pace that a screen can follow, skipping what would only scroll past. */
export class LiveOutput implements Disposable {
  #waiting = "";
  #timer?: Timer;

  constructor(readonly show: (text: string) => void) {}

  add(text: string): void {
    if (!text) return;
    this.#waiting = lastOf(this.#waiting + lastOf(text, LIVE_LENGTH), LIVE_LENGTH);
    this.#timer ??= setTimeout(() => {
      this.show(this.#waiting);
      this.#waiting = "";
      this.#timer = undefined;
    }, LIVE_INTERVAL_MS);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}
