/** The files and folders under one folder that no ignore file hides. It can be read while it is still being filled. */
import { nameStart } from "../../protocol/fuzzy.ts";
import { finish, start } from "../process/runner.ts";
import type { ToolSetup } from "../setup.ts";

const MOST_PATHS = 500_000;
const TIMEOUT_MS = 20_000;
const FLAGS = ["--files", "--no-config", "--hidden", "--glob=!.git", "--null"];

export interface IndexSetup extends ToolSetup {
  cwd: string;
  isInRepository: boolean;
}

export class FileIndex {
  /** From the folder. A folder's path ends in a slash. */
  readonly paths: string[] = [];
  /** The paths directly in each folder. The top one is "". */
  readonly levels = new Map<string, string[]>([["", []]]);

  async fill({ ripgrepPath, env, cwd, isInRepository }: IndexSetup): Promise<void> {
    const argv = [ripgrepPath, ...FLAGS, ...(isInRepository ? [] : ["--no-require-git"])];
    const full = new AbortController();
    const decoder = new TextDecoder();
    let unfinished = "";
    await finish(start({ argv, cwd, env }), {
      timeoutMs: TIMEOUT_MS,
      signal: full.signal,
      onStdout: (bytes) => {
        const paths = (unfinished + decoder.decode(bytes, { stream: true })).split("\0");
        unfinished = paths.pop() ?? "";
        if (this.paths.length >= MOST_PATHS) full.abort();
        else for (const path of paths) this.#add(path);
      },
      // A folder that cannot be read has nothing to complete.
      onStderr() {},
    });
  }

  #add(path: string): void {
    const folder = path.slice(0, nameStart(path));
    if (!this.levels.has(folder)) {
      this.levels.set(folder, []);
      this.#add(folder);
    }
    this.levels.get(folder)?.push(path);
    this.paths.push(path);
  }
}
