/** What has been found in a line so far, and the bound on the work of finding more. */
import { isInside } from "../../core/paths.ts";
import type { CommandPart, PathUse } from "./analysis.ts";

/** In characters looked at. */
const MOST_WORK = 2_000_000;
/** What a command or an argument counts for, since each may ask the file system. */
export const STEP = 200;
const DEEPEST_PATH = 100;

export class TooComplex extends Error {}

/** Resolving a path takes a call for each of its folders. */
export function boundDepth(path: string): string {
  if (path.split("/").length > DEEPEST_PATH) throw new TooComplex();
  return path;
}

export class Findings {
  unclear?: string;
  /** A loop, or a `cd` that may fail, finds the same part again. */
  readonly #parts = new Map<string, CommandPart>();
  readonly #written = new Set<string>();
  #work = 0;

  get parts(): CommandPart[] {
    return [...this.#parts.values()];
  }

  add(part: CommandPart): void {
    for (const { path } of part.paths) boundDepth(path);
    this.#parts.set(JSON.stringify(part), part);
    for (const { path, use } of part.paths) if (use === "write") this.#written.add(path);
  }

  /** Syntax that is no command, and yet may do more than read. It takes the sandbox or the user. */
  addOpaque(text: string): void {
    this.addSyntax(text, false, []);
  }

  addSyntax(text: string, onlyReads: boolean, paths: PathUse[]): void {
    if (!onlyReads || paths.length > 0) this.add({ text, aliases: [], onlyReads, paths, needsOutside: false });
  }

  giveUp(why: string): void {
    this.unclear ??= why;
  }

  mayHaveChanged(path: string): boolean {
    this.spend(this.#written.size * 10);
    return this.#written.values().some((written) => isInside(written, path));
  }

  spend(work: number): void {
    this.#work += work;
    if (this.#work > MOST_WORK) throw new TooComplex();
  }
}
