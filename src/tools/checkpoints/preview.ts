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
  const edits = describe(ofEdits, () => true);
  const commands = describe(ofAll, (path) => !haveSameOutcome(ofEdits, ofAll, path));
  // With commands taken back too, these turn out to need no change at all.
  for (const { path } of [...edits.files, ...edits.conflicts]) {
    if (!targetOf(ofAll, path) && !ofAll.clashes.has(path)) commands.files.push({ path, effect: "restore" });
  }
  return { edits, commands };
}

function targetOf({ moves }: Plan, path: string): State | undefined {
  const move = moves.get(path);
  return move && !isSame(move.current, move.target) ? move.target : undefined;
}

function haveSameOutcome(a: Plan, b: Plan, path: string): boolean {
  const [first, second] = [targetOf(a, path), targetOf(b, path)];
  return first && second ? isSame(first, second) : a.clashes.has(path) && b.clashes.has(path);
}

function describe(plan: Plan, isWanted: (path: string) => boolean): Reversals {
  const changing = [...plan.moves.values()].filter(({ path }) => targetOf(plan, path));
  const parents = new Set(changing.map(({ path }) => dirname(path)));
  // That a folder comes or goes with its files needs no saying.
  const isImplied = ({ path, current, target }: Move): boolean =>
    parents.has(path) && (current.kind === "absent" || target.kind === "absent");
  const files = changing
    .filter((move) => isWanted(move.path) && !isImplied(move))
    .sort(byPath)
    .map(({ path, current, target }, index): FileReversal => {
      const effect = target.kind === "absent" ? "delete" : current.kind === "absent" ? "recreate" : "restore";
      return { path, effect, diff: index < MOST_DIFFS ? diffBetween(path, current, target, plan) : undefined };
    });
  const conflicts = [...plan.clashes]
    .flatMap(([path, clash]) => (isWanted(path) ? { path, ...clash } : []))
    .sort(byPath)
    .map(({ path, why, expected, current }, index) => {
      return { path, why, diff: index < MOST_DIFFS ? diffBetween(path, expected, current, plan) : undefined };
    });
  return { files, conflicts };
}

const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);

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
