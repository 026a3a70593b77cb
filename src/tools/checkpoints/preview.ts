/** Plans, as the user is shown them. */
import { dirname } from "node:path";
import type { FileDiff } from "../../protocol/content.ts";
import type { FileReversal, FilesPreview, Reversals } from "../../protocol/rewind.ts";
import { diffOf } from "../files/diff.ts";
import { isBinary } from "../files/encoding.ts";
import { isSame, type State } from "./change-set.ts";
import type { Move, Plan } from "./plan.ts";

/** In each list. */
const MOST_DIFFS = 50;
const MAX_DIFF_LINES = 2000;

export function describePlans(ofEdits: Plan, ofAll: Plan): Omit<FilesPreview, "cannotUndo"> {
  const edits = describe(ofEdits, listedIn(ofEdits));
  const listed = [...edits.files, ...edits.conflicts].map(({ path }) => path);
  const differing = new Set([...listedIn(ofAll), ...listed].filter((path) => !haveSameOutcome(ofEdits, ofAll, path)));
  return { edits, commands: describe(ofAll, [...differing]) };
}

function listedIn(plan: Plan): string[] {
  const changing = [...plan.moves.values()].filter(({ path }) => targetOf(plan, path));
  const parents = new Set(changing.map(({ path }) => dirname(path)));
  // That a folder comes or goes with its files needs no saying.
  const isImplied = ({ path, current, target }: Move): boolean =>
    parents.has(path) && (current.kind === "absent" || target.kind === "absent");
  return [...changing.flatMap((move) => (isImplied(move) ? [] : move.path)), ...plan.clashes.keys()];
}

function targetOf({ moves }: Plan, path: string): State | undefined {
  const move = moves.get(path);
  return move && !isSame(move.current, move.target) ? move.target : undefined;
}

function haveSameOutcome(a: Plan, b: Plan, path: string): boolean {
  const [first, second] = [targetOf(a, path), targetOf(b, path)];
  return first && second ? isSame(first, second) : a.clashes.has(path) && b.clashes.has(path);
}

function describe(plan: Plan, paths: string[]): Reversals {
  const { files, conflicts }: Reversals = { files: [], conflicts: [] };
  for (const path of paths.sort()) {
    const [clash, move] = [plan.clashes.get(path), targetOf(plan, path) && plan.moves.get(path)];
    if (clash) {
      const diff = conflicts.length < MOST_DIFFS ? diffBetween(path, clash.expected, clash.current, plan) : undefined;
      conflicts.push({ path, why: clash.why, diff });
    } else if (move) {
      const diff = files.length < MOST_DIFFS ? diffBetween(path, move.current, move.target, plan) : undefined;
      files.push({ path, effect: effectOf(move), diff });
    } else {
      // It is listed among the edits, and with commands taken back too it needs no change at all.
      files.push({ path, effect: "restore" });
    }
  }
  return { files, conflicts };
}

function effectOf({ current, target }: Move): FileReversal["effect"] {
  return target.kind === "absent" ? "delete" : current.kind === "absent" ? "recreate" : "restore";
}

function diffBetween(path: string, from: State, to: State, plan: Plan): FileDiff | undefined {
  const [before, after] = [textOf(from, plan), textOf(to, plan)];
  if (!before || !after) return undefined;
  const diff = diffOf(path, from.kind === "absent" ? undefined : before, after);
  const length = diff.hunks.reduce((sum, { lines }) => sum + lines.length, 0);
  return length > 0 && length <= MAX_DIFF_LINES ? diff : undefined;
}

function textOf(state: State, plan: Plan): Buffer | undefined {
  if (state.kind === "absent") return Buffer.alloc(0);
  try {
    const bytes = state.kind === "file" ? plan.read(state.hash) : undefined;
    return bytes && !isBinary(bytes) ? bytes : undefined;
  } catch {
    return undefined;
  }
}
