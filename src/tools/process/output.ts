/** A command's output, however much there is, in fixed memory: for the model its two ends, for the user the latest. */
import { MAX_BODY_BYTES, sizeInWords } from "../results.ts";

/** Failures tend to be reported last, so the tail gets the larger share. */
const HEAD_BYTES = 16_000;
const TAIL_BYTES = MAX_BODY_BYTES - HEAD_BYTES;
/** Of each end. More than is shown, since escape codes are still to be taken out. */
const KEPT_BYTES = 128_000;
const LIVE_INTERVAL_MS = 30;
const LIVE_BYTES = 8000;
const MAX_CONTINUATION_BYTES = 3;

/** The last bytes of all that were added. */
export class Tail {
  readonly #buffer: Buffer;
  #length = 0;

  constructor(capacity: number) {
    this.#buffer = Buffer.allocUnsafe(capacity);
  }

  add(bytes: Uint8Array): void {
    const added = lastBytes(bytes, this.#buffer.length);
    const kept = lastBytes(this.bytes, this.#buffer.length - added.length);
    this.#buffer.set(kept);
    this.#buffer.set(added, kept.length);
    this.#length = kept.length + added.length;
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }
}

export class HeadAndTail {
  readonly #head: Uint8Array[] = [];
  readonly #tail = new Tail(KEPT_BYTES);
  #size = 0;

  add(bytes: Uint8Array): void {
    if (this.#size < KEPT_BYTES) this.#head.push(bytes.slice(0, KEPT_BYTES - this.#size));
    this.#tail.add(bytes);
    this.#size += bytes.length;
  }

  /** Without escape codes, and within the size of a result. */
  text(): string {
    const start = cleaned(Buffer.concat(this.#head));
    const isWhole = this.#size <= KEPT_BYTES;
    if (isWhole && start.length <= MAX_BODY_BYTES) return start.toString();
    const head = firstBytes(start, HEAD_BYTES);
    const tail = lastBytes(cleaned(this.#tail.bytes), TAIL_BYTES);
    const cut = sizeInWords((isWhole ? start.length : this.#size) - head.length - tail.length);
    return `${head}\n[${cut} of output cut here. To see it, filter the output or send it to a file.]\n${tail}`;
  }
}

/** Shows output at a pace that a screen can follow, skipping what would only scroll past. */
export class LiveOutput implements Disposable {
  readonly #decoder = new TextDecoder();
  #waiting?: Tail;
  #timer?: Timer;

  constructor(readonly show: (text: string) => void) {}

  add(bytes: Uint8Array): void {
    this.#waiting ??= this.#nextBatch();
    this.#waiting.add(bytes);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }

  #nextBatch(): Tail {
    const batch = new Tail(LIVE_BYTES);
    this.#timer = setTimeout(() => {
      this.#waiting = undefined;
      this.show(this.#decoder.decode(batch.bytes, { stream: true }));
    }, LIVE_INTERVAL_MS);
    return batch;
  }
}

/** Valid UTF-8 without escape codes. It goes line by line, so that an unfinished code cannot swallow the rest. */
function cleaned(bytes: Buffer): Buffer {
  const lines = bytes.toString().split("\n");
  return Buffer.from(lines.map((line) => Bun.stripANSI(line)).join("\n"));
}

const continuesCharacter = (byte = 0): boolean => (byte & 0xc0) === 0x80;

/** At most `count`, ending with a whole character. */
function firstBytes(utf8: Buffer, count: number): Buffer {
  let end = count;
  while (continuesCharacter(utf8[end])) end--;
  return utf8.subarray(0, end);
}

/** At most `count`. If that takes a cut, they start with a whole character. */
function lastBytes(bytes: Uint8Array, count: number): Buffer {
  const cut = Math.max(0, bytes.length - count);
  let start = cut;
  while (cut > 0 && start < cut + MAX_CONTINUATION_BYTES && continuesCharacter(bytes[start])) start++;
  return Buffer.from(bytes.buffer, bytes.byteOffset + start, bytes.length - start);
}
