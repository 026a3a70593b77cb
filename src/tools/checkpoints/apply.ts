/** Carries out a plan. Each path is looked at again just before it changes, and a failure puts back what was done. */
import { chmod, mkdir, rmdir, symlink, unlink } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "../../protocol/describe.ts";
import { inWords } from "../files/errors.ts";
import { assertUnmoved } from "../files/paths.ts";
import { createFile, replaceFile } from "../files/save.ts";
import { ABSENT, type Change, type FileState, isSame, type State } from "./change-set.ts";
import { look } from "./disk.ts";
import { deepestFirst, type Move, type Plan } from "./plan.ts";

const CHANGED_MEANWHILE = "It was changed meanwhile.";
const OWNER_ALL = 0o700;
const OWNER_READ_WRITE = 0o600;
const OTHERS_READ = 0o004;

export async function apply(plan: Plan): Promise<void> {
  const done: Change[] = [];
  for (const change of changesOf([...plan.moves.values()])) {
    try {
      if (await make(change, plan)) done.push(change);
    } catch (error) {
      const stuck = await putBack(done, plan);
      const outcome =
        stuck.length > 0 ? `These are left as the rewind made them: ${stuck.join(", ")}` : "No file was changed.";
      throw new Error(`The rewind stopped at ${change.path}. ${messageOf(inWords(error, "It"))} ${outcome}`);
    }
  }
}

/** Returns the paths that could not be put back. */
async function putBack(done: Change[], plan: Plan): Promise<string[]> {
  const stuck: string[] = [];
  for (const { path, before, after } of done.toReversed()) {
    await make({ path, before: after, after: before }, plan).catch(() => stuck.push(path));
  }
  return stuck;
}

/** In an order that works, and each one a removal, a creation or a change within one kind. */
function changesOf(moves: Move[]): Change[] {
  const stages = moves
    .filter(({ current, target }) => !isSame(current, target))
    .sort(deepestFirst)
    .map(({ path, current, target, needsOwnFile }) => {
      const isReplaced = current.kind !== target.kind || current.kind === "link" || needsOwnFile;
      const opened = unlocked(current);
      return { path, states: [current, opened, isReplaced ? ABSENT : opened, unlocked(target), target] };
    });
  const stage = (index: number): Change[] =>
    stages.flatMap(({ path, states }) => {
      const [before = ABSENT, after = ABSENT] = states.slice(index);
      return isSame(before, after) ? [] : { path, before, after };
    });
  const [unlocking, removing, writing, locking] = [stage(0).reverse(), stage(1), stage(2).reverse(), stage(3)];
  return [...unlocking, ...removing, ...writing, ...locking];
}

const unlocked = (state: State): State =>
  state.kind === "folder" ? { ...state, mode: state.mode | OWNER_ALL } : state;

/** Resolves with whether anything had to be done: a hard link changes along with its twin. */
async function make({ path, before, after }: Change, plan: Plan): Promise<boolean> {
  const { state } = look(path, plan.maxFileBytes);
  if (isSame(state, after)) return false;
  if (!isSame(state, before)) throw new Error(CHANGED_MEANWHILE);
  assertUnmoved({ path: dirname(path), name: "Its folder" });
  if (after.kind === "absent") await (before.kind === "folder" ? rmdir(path) : unlink(path));
  if (after.kind === "link") await symlink(after.target, path);
  if (after.kind === "folder") {
    if (before.kind === "absent") await mkdir(path, after.mode);
    await chmod(path, after.mode);
  }
  if (after.kind === "file")
    await (before.kind === "file" ? rewrite(path, before, after, plan) : create(path, after, plan));
  return true;
}

async function create(path: string, file: FileState, plan: Plan): Promise<void> {
  const [located, bytes, empty] = [{ path, name: "It" }, plan.read(file.hash), Buffer.alloc(0)];
  // A new file starts with the usual mode, so a private one gets its content only once it has its own.
  const isPrivate = !(file.mode & OTHERS_READ);
  await createFile(located, isPrivate ? empty : bytes);
  if (isPrivate) {
    await chmod(path, OWNER_READ_WRITE);
    await replace(path, empty, bytes, plan).catch((error) => unlink(path).then(() => Promise.reject(error)));
  }
  await chmod(path, file.mode);
}

async function rewrite(path: string, before: FileState, after: FileState, plan: Plan): Promise<void> {
  if (before.hash === after.hash) return chmod(path, after.mode);
  const [old, bytes] = [plan.read(before.hash), plan.read(after.hash)];
  // Writable, and no more open than either version. Only an owner may set a mode, even to what it is.
  const interim = (before.mode & after.mode) | OWNER_READ_WRITE;
  if (interim !== before.mode) await chmod(path, interim);
  try {
    await replace(path, old, bytes, plan);
  } catch (error) {
    if (interim !== before.mode && look(path, plan.maxFileBytes).bytes) await chmod(path, before.mode);
    throw error;
  }
  if (interim !== after.mode) await chmod(path, after.mode);
}

function replace(path: string, before: Buffer, after: Buffer, plan: Plan): Promise<void> {
  return replaceFile({ path, name: "It" }, before, after, async () => {
    if (!look(path, plan.maxFileBytes).bytes?.equals(before)) throw new Error(CHANGED_MEANWHILE);
  });
}
