/** What git could show of a repository, which a hidden file does not keep it from showing. */
import { join } from "node:path";

const TIMEOUT_MS = 3000;

async function namesFrom(root: string, args: string[]): Promise<string[]> {
  if (!Bun.which("git")) return [];
  // Neither command compares content, so the file monitor is the only program that a repository could have run.
  const argv = [
    "git",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "log.showSignature=false",
    "--no-optional-locks",
    ...args,
    "-z",
  ];
  const git = Bun.spawn(argv, {
    cwd: root,
    stderr: "ignore",
    timeout: TIMEOUT_MS,
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
  });
  return (await new Response(git.stdout).text()).split("\0").flatMap((name) => (name ? join(root, name) : []));
}

export const trackedFiles = (root: string): Promise<string[]> => namesFrom(root, ["ls-files", "--cached"]);

/** As far back as can be read in a moment. */
export const deletedFiles = (root: string): Promise<string[]> =>
  namesFrom(root, ["log", "--all", "--no-renames", "--diff-filter=D", "--name-only", "--format="]);
