/** What a call did to files. Sets are stored in this shape, so a change to it needs a new format in store.ts. */

/** Why there is no copy of something. */
export type Gap = "ignored" | "git" | "large" | "full" | "unreadable" | "special" | "misnamed" | "moved" | "dropped";

export interface FileState {
  kind: "file";
  hash: string;
  mode: number;
  /** Only where the file has other names too. */
  sharedInode?: number;
}

/** What is at a path. */
export type State =
  | FileState
  | { kind: "absent" }
  | { kind: "link"; target: string }
  | { kind: "folder"; mode: number }
  | { kind: "unkept"; gap: Gap };

export const ABSENT: State = { kind: "absent" };

export interface Change {
  /** Absolute and real. */
  path: string;
  before: State;
  after: State;
}

/** A change as a rewind sees it. Taking one back gives another, of the same origin and the other direction. */
export interface Step extends Change {
  by: "edit" | "command";
  /** The id of the call's set. */
  origin: string;
  isInverse: boolean;
  /** A crash came before the write was known to be over. */
  mayBeTorn?: boolean;
}

export interface WriteSet {
  kind: "write";
  changes: Change[];
  isFinished: boolean;
}

export interface CommandSet {
  kind: "command";
  command: string;
  changes: Change[];
  isFinished: boolean;
  /** A few of the paths that the project ignores. */
  ignored: string[];
  /** Why some or all of its changes are missing. */
  problem?: string;
}

export type ChangeSet = WriteSet | CommandSet | { kind: "revert"; changes: Step[] };

/** What was not kept cannot be known to equal anything. */
export function isSame(a: State, b: State): boolean {
  switch (a.kind) {
    case "absent":
      return b.kind === "absent";
    case "file":
      return b.kind === "file" && a.hash === b.hash && a.mode === b.mode;
    case "link":
      return b.kind === "link" && a.target === b.target;
    case "folder":
      return b.kind === "folder" && a.mode === b.mode;
    case "unkept":
      return false;
  }
}

export const gapOf = (state: State): Gap | undefined => (state.kind === "unkept" ? state.gap : undefined);
