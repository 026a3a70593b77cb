/** What the readers of tables share. */
import { messageOf } from "../../protocol/describe.ts";
import type { Database } from "../engine/database.ts";
import type { Choices } from "./choices.ts";

export interface Remark {
  text: string;
  /** It matters only to a query that uses this column. */
  column?: string;
  /** A query that names the column is refused. */
  isAmbiguity?: boolean;
  /** It tells of a conversion that is not in doubt. */
  isRoutine?: boolean;
}

export interface TableColumn {
  name: string;
  type: string;
  /** No value has been seen in it, so its type says nothing. */
  isEmpty: boolean;
  /** What it has in the place of a value, such as NA. Of several, it is the first. */
  gap?: string;
  /** Of its numbers, without the sign. */
  largest?: number;
  unit?: string;
  /** If its values can be written in two ways: which was taken, and by what choice after a name it is changed. */
  reading?: { choice: string; way: string; isGuess: boolean; example: string };
}

export interface Table {
  select: string;
  columns: TableColumn[];
  remarks: Remark[];
  /** The clean copy that it selects from, if it needs nothing else. */
  copy?: string;
}

export type Part = Table & { name: string };

export type Joined = Pick<Table, "select" | "remarks">;

export interface Workshop {
  database: Database;
  /** How many more bytes may be written to its folder. */
  room: number;
  /** In lower case. */
  namedColumns: Set<string>;
  /** The query may use columns that it does not name. */
  hasStar: boolean;
  /** The query wants a column `filename`, which no file has. */
  namesFiles: boolean;
  /** Files that the quick way has failed on. */
  untidy: Set<string>;
  /** The query may start before a file's scan has ended. */
  mayGuess: boolean;
  /** A file may be read by several threads. */
  isParallel: boolean;
  /** The plain copies of files that are packed, by their own paths and encodings. */
  unpacked: Map<string, string>;
  /** Checks of files that run beside the query. Each resolves with notes, or rejects if its file is not as expected. */
  checks: Promise<string[]>[];
  /** Queries that fail on a date that is in no calendar, which a scan does not tell from the others. */
  probes: string[];
  /** Aborts when the query ends. */
  signal: AbortSignal;
  /** Tells the user of a step. It throws once the query is cancelled. */
  report(step?: string): void;
}

/** Of a file or a sheet, with spaces trimmed. */
export interface Row {
  line: number;
  cells: string[];
  /** Which cells a workbook holds as numbers, and so have one reading. */
  exact?: boolean[];
}

/** A file to read, and what the query chose for it. */
export interface Origin {
  /** Where its content is now, which may be an unpacked copy. */
  path: string;
  name: string;
  choices: Choices;
}

/** Names the file in the error, if there is one. */
export const inFile = <T>({ name }: Origin, work: Promise<T>): Promise<T> =>
  work.catch((error) => {
    const message = messageOf(error);
    throw message.startsWith("Out of Memory") ? error : new Error(`${name}: ${message}`);
  });

const LONGEST_QUOTE = 60;

export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).toWellFormed()}…` : text);

export const filledCells = ({ cells }: Row): string[] => cells.filter(Boolean);

/** Remembers the first of some cases, and counts the rest. */
export class Tally {
  count = 0;
  first = { line: 0, text: "" };

  add(line: number, text: string): void {
    if (this.count++ === 0) this.first = { line, text };
  }

  describe(unit = "line"): string {
    return this.describeFirst(unit) + (this.count > 1 ? ` and ${this.count - 1} more` : "");
  }

  describeFirst(unit: string): string {
    const { line, text } = this.first;
    return `${text && `${quoted(text)} in `}${unit} ${line}`;
  }
}
