/** What Tiller and the engine's process say to each other. */

/** A process keeps these for its life, so that it can get ready for a query before it comes. */
export interface Bounds {
  memoryMb: number;
  spillMb: number;
}

export type Limits = Bounds & { timeoutSeconds: number };

export interface Column {
  name: string;
  /** As DuckDB names it. */
  type: string;
  kind: "number" | "date" | "timestamp" | "text" | "other";
}

export interface Answer {
  columns: Column[];
  /** The first rows. Values are text, so that none loses a digit, and time stamps with a zone are in UTC. */
  rows: (string | null)[][];
  rowCount: number;
  /** What was skipped, converted or doubtful in the files. */
  notes: string[];
}

/** What a name in a query stands for, once the gate has allowed it. */
export interface Source {
  /** As the query has it. */
  given: string;
  /** `path` is real. `name` is as it was found, and tells the format. */
  files: { path: string; name: string }[];
  /** What follows each # in the name. */
  choices: string[];
}

export const SAVED_FORMATS = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"] as const;
export interface Destination {
  path: string;
  format: (typeof SAVED_FORMATS)[number];
}

export interface Query {
  sql: string;
  mostRows: number;
  save?: Destination;
  /** Describes the columns of the result, which has every row. */
  isProfile?: boolean;
}

export type Outcome = Answer & { profile?: Answer };

export type Request =
  { type: "list_names"; sql: string } | { type: "run"; query: Query; sources: Source[] } | { type: "interrupt" };

export type Reply =
  | { type: "progress"; text: string }
  | { type: "done"; value: string[] | Outcome }
  | { type: "failed"; message: string };
