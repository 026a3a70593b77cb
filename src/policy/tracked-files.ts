/** What git could show of a repository, which hiding a file does not keep it from showing. */
import { join } from "node:path";

const TIMEOUT_MS = 10_000;
/** None of the commands here shows content, so these are the programs that a repository could have them run. */
const GUARDED = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--no-optional-locks"];

/** Git was stopped, and what it had yet to list may be a secret. */
export class Unlisted extends Error {}

/** Undefined if git fails. */
async function namesFrom(root: string, [command = "", ...args]: string[]): Promise<string[] | undefined> {
  if (!Bun.which("git")) return [];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  const git = Bun.spawn(["git", ...GUARDED, command, "-z", ...args], {
    cwd: root,
    env,
    stderr: "ignore",
    timeout: TIMEOUT_MS,
  });
  const names = (await new Response(git.stdout).text()).split("\0").flatMap((name) => (name ? join(root, name) : []));
  await git.exited;
  if (git.signalCode) throw new Unlisted();
  return git.exitCode === 0 || names.length > 0 ? names : undefined;
}

export const trackedFiles = async (root: string): Promise<string[]> =>
  (await namesFrom(root, ["ls-files", "--cached"])) ?? [];

/** Those that may differ from the last commit. With no commit yet, all do. */
export const changedFiles = async (root: string): Promise<string[]> =>
  (await namesFrom(root, ["diff-index", "--name-only", "--no-renames", "HEAD"])) ?? trackedFiles(root);

/** By repository, what its history held when its branches had these tips. */
const histories = new Map<string, { tips?: string[]; names: Promise<string[] | undefined> }>();

/** On any branch. */
export async function everTrackedFiles(root: string): Promise<string[]> {
  const tips = await namesFrom(root, ["log", "--all", "--no-walk", "--format=%H"]);
  if (!tips || !Bun.deepEquals(tips, histories.get(root)?.tips)) {
    const names = namesFrom(root, ["log", "--all", "--no-renames", "--diff-filter=AD", "--name-only", "--format="]);
    histories.set(root, { tips, names });
  }
  return (await histories.get(root)?.names) ?? [];
}
