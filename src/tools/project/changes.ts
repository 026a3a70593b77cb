/** How the work tree differs from the last commit. Each changed file is either in a diff or named as not shown. */
import { lstat, readlink } from "node:fs/promises";
import { join } from "node:path";
import { parsePatch } from "diff";
import type { FileDiff } from "../../protocol/content.ts";
import { diffOf } from "../files/diff.ts";
import { isBinary } from "../files/encoding.ts";
import { readUpTo } from "../files/open.ts";
import { openRepository, type Repository } from "./git.ts";

const MOST_FILES = 300;
const LARGEST_FILE_BYTES = 1_000_000;
const MOST_LINES_A_FILE = 5000;
const MOST_LINES = 20_000;
const READ_TIMEOUT_MS = 5000;
/** The states of `git status` in which the last commit lacks the file. */
const NEW = /^(?:\?\?|A[ MT]|[ U]A|DU)/;
/** Added to the index and then deleted. */
const GONE_AGAIN = "AD";

export async function uncommittedChanges(
  cwd: string,
  env: Record<string, string>,
): Promise<{ diffs: FileDiff[]; notShown: string[] } | undefined> {
  const repository = await openRepository(cwd, env);
  if (!repository) return undefined;
  const files = await changedFiles(repository);
  // With no commit yet every file is new, and there is no HEAD to ask about.
  const patches = files.some(({ isNew }) => !isNew) ? await diffsAgainstHead(repository) : undefined;

  const [diffs, notShown]: [FileDiff[], string[]] = [[], []];
  let room = MOST_LINES;
  for (const [index, { path, isNew }] of files.entries()) {
    const diff = index < MOST_FILES && (isNew ? await diffOfNew(path).catch(() => undefined) : patches?.get(path));
    const length = diff ? diff.hunks.reduce((sum, { lines }) => sum + lines.length, 0) : Infinity;
    if (diff && length <= Math.min(room, MOST_LINES_A_FILE)) {
      diffs.push(diff);
      room -= length;
    } else {
      notShown.push(path);
    }
  }
  return { diffs, notShown };
}

/** Tracked files come first, so that a stray folder of untracked ones cannot crowd them out. */
async function changedFiles({ root, git }: Repository): Promise<{ path: string; isNew: boolean }[]> {
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
  const { text, isCut } = await git("status", ...flags);
  if (isCut) throw new Error("Too many files have changed to list them. Does .gitignore lack a folder?");
  const entries = text.split("\0").filter((entry) => entry && !entry.startsWith(GONE_AGAIN));
  return entries.map((entry) => ({ path: join(root, entry.slice("XY ".length)), isNew: NEW.test(entry) }));
}

/** `git diff` would write to the index. */
async function diffsAgainstHead({ root, git }: Repository): Promise<Map<string, FileDiff>> {
  const settings = ["-c", `core.bigFileThreshold=${LARGEST_FILE_BYTES}`, "-c", "diff.suppressBlankEmpty=false"];
  const flags = ["--patch", "--diff-filter=a", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
  const { text, isCut } = await git(...settings, "diff-index", ...flags, "HEAD", "--");
  const whole = isCut ? text.slice(0, text.lastIndexOf("\ndiff --git ") + 1) : text;

  const diffs = new Map<string, FileDiff>();
  for (const patch of parsePatch(whole).filter(({ hunks }) => hunks.length > 0)) {
    const path = join(root, (patch.isDelete ? patch.oldFileName : patch.newFileName)?.slice("a/".length) ?? "");
    const hunks = patch.hunks.map(({ oldStart, newStart, lines }) => ({
      oldStart,
      newStart,
      lines: lines.filter((line) => !line.startsWith("\\")).map((line) => line.replace(/\r$/, "")),
    }));
    // A file that became a link has two patches.
    diffs.set(path, { path, isNew: false, hunks: [...(diffs.get(path)?.hunks ?? []), ...hunks] });
  }
  return diffs;
}

/** Like git, it shows where a link leads, and not what is there. */
async function diffOfNew(path: string): Promise<FileDiff | undefined> {
  const stats = await lstat(path);
  if (stats.isSymbolicLink()) return diffOf(path, undefined, await readlink(path, "buffer"));
  const bytes = stats.isFile() && (await readUpTo(path, LARGEST_FILE_BYTES, AbortSignal.timeout(READ_TIMEOUT_MS)));
  return bytes && !isBinary(bytes) ? diffOf(path, undefined, bytes) : undefined;
}
