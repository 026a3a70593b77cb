/**
 * Runs a state machine over bytes, fast. The machine is asked about each state and symbol once, and its
 * answers fill a table. The table takes two bytes at a step, in four lanes at once, so that no step waits for the last.
 */

export const LANES = 4;
/** Of each lane. All four stay in the processor's cache between being read and being run over. */
export const PIECE_BYTES = 65_000;
const PIECE_PAIRS = PIECE_BYTES / 2;
const BYTES = 256;
/** In pairs of bytes. A lane that meets a gap in the table goes over this many again. */
const STRIDE = 512;
export const MOST_STATES = 65_000;
/** State 0 is where the table's gaps lead, and every step from there. This one has given up. */
const LOST = 1;

export interface Machine<State> {
  /** The fewer symbols, the smaller the table. */
  symbolOf(byte: number): string;
  /** Returns nothing to give up. A state is known by its JSON. */
  next(state: State, symbol: string): State | undefined;
}

export class Automaton<State> {
  readonly #states: (State | undefined)[] = [undefined, undefined];
  readonly #numbers = new Map<string, number>();
  readonly #symbols: string[];
  /** For each pair of bytes, where its part of the table starts. That part holds each state's successor. */
  readonly #parts = new Int32Array(BYTES * BYTES);
  readonly #table: Uint16Array;
  readonly #lanes: Uint16Array;

  /** It gives up if it meets more than `mostStates`. */
  constructor(
    private readonly machine: Machine<State>,
    start: State,
    private readonly mostStates: number,
  ) {
    this.#symbols = Array.from({ length: BYTES }, (_, byte) => machine.symbolOf(byte));
    const alphabet = [...new Set(this.#symbols)];
    const ranks = this.#symbols.map((symbol) => alphabet.indexOf(symbol));
    for (const [second, high] of ranks.entries())
      this.#parts.set(
        ranks.map((low) => (high * alphabet.length + low) * mostStates),
        second * BYTES,
      );
    this.#table = new Uint16Array(alphabet.length ** 2 * mostStates);
    this.#lanes = new Uint16Array(LANES).fill(this.#numberOf(start));
  }

  /** Of each lane. One that has given up has none. */
  get states(): (State | undefined)[] {
    return Array.from(this.#lanes, (number) => this.#states[number]);
  }

  /** `bytes` holds the next piece of each lane. */
  read(bytes: Uint8Array): void {
    const pairs = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
    for (let start = 0; start < PIECE_PAIRS; start += STRIDE) {
      const end = Math.min(start + STRIDE, PIECE_PAIRS);
      const reached = this.#race(pairs, start, end);
      for (let lane = 0; lane < LANES; lane++)
        this.#lanes[lane] =
          reached[lane] || this.#learn(lane, pairs.subarray(lane * PIECE_PAIRS + start, lane * PIECE_PAIRS + end));
    }
  }

  /** Nearly all the time goes here. The `| 0` spares a check for overflow. A helper or a destructuring slows it by a third or more. */
  #race(pairs: Uint16Array, start: number, end: number): number[] {
    const table = this.#table;
    const parts = this.#parts;
    let a = this.#lanes[0] as number;
    let b = this.#lanes[1] as number;
    let c = this.#lanes[2] as number;
    let d = this.#lanes[3] as number;
    for (let at = start; at < end; at++) {
      a = table[(a + (parts[pairs[at] as number] as number)) | 0] as number;
      b = table[(b + (parts[pairs[at + PIECE_PAIRS] as number] as number)) | 0] as number;
      c = table[(c + (parts[pairs[at + 2 * PIECE_PAIRS] as number] as number)) | 0] as number;
      d = table[(d + (parts[pairs[at + 3 * PIECE_PAIRS] as number] as number)) | 0] as number;
    }
    return [a, b, c, d];
  }

  #learn(lane: number, pairs: Uint16Array): number {
    let number = this.#lanes[lane] as number;
    for (const pair of pairs) {
      const place = number + (this.#parts[pair] as number);
      this.#table[place] ||= this.#numberOf(this.#next(this.#next(this.#states[number], pair % BYTES), pair >> 8));
      number = this.#table[place] as number;
    }
    return number;
  }

  #next(state: State | undefined, byte: number): State | undefined {
    return state && this.machine.next(state, this.#symbols[byte] as string);
  }

  #numberOf(state: State | undefined): number {
    if (!state || this.#states.length === this.mostStates) return LOST;
    return this.#numbers.getOrInsertComputed(JSON.stringify(state), () => this.#states.push(state) - 1);
  }
}
