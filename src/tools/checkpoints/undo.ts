/** Works out what one path would be without some of the steps that led to it. It reads no file and writes none. */
import { type FileState, isSame, type State, type Step } from "./change-set.ts";
import { merge } from "./merge.ts";

export interface Library {
  read(hash: string): Buffer;
  /** Returns the hash. */
  add(bytes: Buffer): string;
}

export interface Undone {
  target: State;
  /** From the present state to the target: one for each step taken back, so that each can be cancelled on its own. */
  inverses: Step[];
}

export interface Clash {
  why: string;
  /** What the step that cannot be taken back had left. */
  expected: State;
}

/** `history` is oldest first. */
export function undo(history: Step[], current: State, library: Library): Undone | Clash {
  const isUnbroken = history.every(({ after }, index) => isSame(after, history[index + 1]?.before ?? current));
  const steps = withoutRoundTrips(isUnbroken ? history : withoutCancelled(history));
  const inverses: Step[] = [];
  let state = current;
  /** The steps from this one on have been taken back already, by hand. */
  let undoneFrom = steps.length;
  for (const [index, step] of [...steps.entries()].reverse()) {
    if (index < undoneFrom) undoneFrom = startOfWayFrom(state, steps, index) ?? undoneFrom;
    const earlier = index < undoneFrom ? undoStep(step, state, library) : state;
    if (typeof earlier === "string") return { why: earlier, expected: step.after };
    const { path, by, origin, isInverse } = step;
    inverses.push({ path, by, origin, isInverse: !isInverse, before: state, after: earlier });
    state = earlier;
  }
  return { target: state, inverses };
}

/** A change and its taking back amount to nothing, whatever has happened between or since. */
function withoutCancelled(steps: Step[]): Step[] {
  const standing = new Map<string, Step[]>();
  for (const step of steps) {
    const stack = standing.getOrInsert(step.origin, []);
    if (stack.at(-1)?.isInverse === !step.isInverse) stack.pop();
    else stack.push(step);
  }
  return steps.filter((step) => standing.get(step.origin)?.includes(step));
}

/** So do steps that end where they began. */
function withoutRoundTrips(steps: Step[]): Step[] {
  const kept: Step[] = [];
  for (const step of steps) {
    kept.push(step);
    kept.length = startOfWayFrom(step.after, kept, kept.length - 1) ?? kept.length;
  }
  return kept;
}

/** The first of the steps that lead from `state` to the end of step `last`, with nothing else in between. */
function startOfWayFrom(state: State, steps: Step[], last: number): number | undefined {
  for (let index = last; index >= 0; index--) {
    const [previous, step] = [steps[index - 1], steps[index]];
    if (step && isSame(step.before, state)) return index;
    if (!previous || !step || !isSame(previous.after, step.before)) break;
  }
  return undefined;
}

/** Returns the earlier state, or why there is none that keeps what has changed since. */
function undoStep(step: Step, state: State, library: Library): State | string {
  const { before, after } = step;
  if (isSame(state, after) || isLeftOfWrite(step, state, library)) return before;
  if (isSame(before, after)) return state;
  if (state.kind === "folder" && after.kind === "folder") {
    return before.kind === "folder" ? MODE_CLASH : before;
  }
  // The folder is back, which is what matters.
  if (state.kind === "folder" && before.kind === "folder") return state;
  if (state.kind === "absent")
    return before.kind === "folder" && after.kind === "folder" ? state : "it has been deleted since";
  if (after.kind === "absent") return "it was deleted, and something else is there now";
  if (before.kind === "absent") return "it has been changed since it was created";
  if (state.kind === "file" && before.kind === "file" && after.kind === "file") {
    return mergeFiles(after, state, before, library);
  }
  return state.kind === "unkept" ? "it can no longer be compared with its checkpoint" : "it has been replaced since";
}

const MODE_CLASH = "its permissions have been changed since";

function mergeFiles(base: FileState, ours: FileState, theirs: FileState, library: Library): State | string {
  const mode = onlyChange(base.mode, ours.mode, theirs.mode);
  if (mode === undefined) return MODE_CLASH;
  const hash = onlyChange(base.hash, ours.hash, theirs.hash);
  if (hash) return { ...theirs, hash, mode };
  const versions = [library.read(base.hash), library.read(ours.hash), library.read(theirs.hash)] as const;
  if (versions.some((bytes) => bytes.includes(0))) return "it is binary, and has been changed since";
  const merged = merge(...versions);
  return merged
    ? { ...theirs, hash: library.add(merged), mode }
    : "the same or neighbouring lines have been changed since";
}

/** Undefined if the two sides changed it differently. */
function onlyChange<T>(base: T, ours: T, theirs: T): T | undefined {
  if (ours === base) return theirs;
  return theirs === base || theirs === ours ? ours : undefined;
}

/** A write in place that is cut short leaves the start of the new bytes on top of the old. */
function isLeftOfWrite({ before, after, mayBeTorn }: Step, state: State, library: Library): boolean {
  if (!mayBeTorn || state.kind !== "file" || after.kind !== "file") return false;
  if (state.hash === after.hash) return true;
  if (before.kind !== "file") return false;
  const [found, old, wanted] = [library.read(state.hash), library.read(before.hash), library.read(after.hash)];
  let written = 0;
  while (written < found.length && found[written] === wanted[written]) written++;
  return found.length >= old.length && found.subarray(written).equals(old.subarray(written));
}
