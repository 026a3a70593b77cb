/** Judges every value of a large CSV file in one pass, for a fraction of the work that DuckDB does to read it. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { Automaton, LANES, MOST_STATES, PIECE_BYTES } from "./automaton.ts";
import { CsvJudge, FILLER, isRowStart, ROW_START, type Rules } from "./csv-judge.ts";
import { remembered } from "./remembered.ts";

const LINE_BYTES = 1000;
const STATES = { perFile: 2000, perColumn: 200 };
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

export interface Scan extends Rules {
  path: string;
  /** How many lines stand above the data. */
  skip: number;
}

export type Verdict = Pick<CsvJudge, "blemishes" | "mayHaveTotal">;

/** Resolves with nothing if the rows themselves are amiss. */
export const scanCsv = remembered(async (scan: Scan, signal: AbortSignal): Promise<Verdict | undefined> => {
  const file = openSync(scan.path, "r");
  try {
    const { size } = fstatSync(file);
    const start = startOfData(file, scan.skip);
    const seams = [1, 2, 3].map((lane) => nextLine(file, start + Math.floor((lane * (size - start)) / LANES)));
    // A seam may fall between quotes, where a line break ends no row. Then only one lane can tell.
    return (
      (await judgeLanes(file, [start, ...seams, size], scan, signal)) ??
      (await judgeLanes(file, [start, size], scan, signal))
    );
  } finally {
    closeSync(file);
  }
});

/** Each lane reads from one of `bounds` to the next. */
async function judgeLanes(
  file: number,
  bounds: number[],
  scan: Scan,
  signal: AbortSignal,
): Promise<Verdict | undefined> {
  const judge = new CsvJudge(scan);
  const mostStates = Math.min(STATES.perFile + STATES.perColumn * scan.forms.length, MOST_STATES);
  const automaton = new Automaton(judge, ROW_START, mostStates);
  const bytes = Buffer.alloc(LANES * PIECE_BYTES, FILLER);
  for (let done = 0, hasMore = true; hasMore; done += PIECE_BYTES) {
    const lengths = bounds.slice(1).map((end, lane) => {
      const position = Math.min((bounds[lane] as number) + done, end);
      const piece = bytes.subarray(lane * PIECE_BYTES, (lane + 1) * PIECE_BYTES);
      const length = readSync(file, piece, { position, length: Math.min(PIECE_BYTES, end - position) });
      piece.fill(FILLER, length);
      return length;
    });
    automaton.read(bytes);
    hasMore = lengths.includes(PIECE_BYTES) && automaton.states.every(Boolean);
    await setImmediate();
    signal.throwIfAborted();
  }
  // The last line may lack its break.
  const ends = automaton.states.map((place) => (place && !isRowStart(place) ? judge.next(place, "\n") : place));
  return ends.every((place) => place && isRowStart(place)) ? judge : undefined;
}

function startOfData(file: number, skip: number): number {
  const mark = Buffer.alloc(BYTE_ORDER_MARK.length);
  readSync(file, mark, { position: 0 });
  let start = mark.equals(BYTE_ORDER_MARK) ? mark.length : 0;
  for (let line = 0; line < skip; line++) start = nextLine(file, start);
  return start;
}

/** Where the next line starts, or else the file ends. */
function nextLine(file: number, from: number): number {
  const bytes = Buffer.alloc(LINE_BYTES);
  for (let position = from; ; position += LINE_BYTES) {
    const length = readSync(file, bytes, { position });
    const end = bytes.subarray(0, length).indexOf("\n");
    if (end >= 0) return position + end + 1;
    if (length < LINE_BYTES) return position + length;
  }
}
