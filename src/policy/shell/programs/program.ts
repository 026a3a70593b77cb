/** What the knowledge of single programs is given, and what it gives back. */
import type { PathUse, Surroundings } from "../analysis.ts";
import { type Arg, isKnown, sliceArg, wordSet } from "../args.ts";
import { statOf, usesOf } from "../files.ts";

export interface Call extends Surroundings {
  /** Without its folder. */
  program: string;
  args: Arg[];
  /** `cwd` is only a guess. */
  isLost: boolean;
  isPiped: boolean;
}

/** As in `CommandPart`. */
export interface Effect {
  onlyReads?: boolean;
  paths?: PathUse[];
  caution?: string;
  needsOutside?: boolean;
  aliases?: string[];
}

/** Gives undefined unless it is sure that the call only reads. */
export type Reader = (call: Call) => Effect | undefined;

export const reads = (paths: PathUse[]): Effect => ({ onlyReads: true, paths });

const READS_TREES = wordSet("tar zip 7z 7za jar cpio rsync scp cp mv grep egrep fgrep rg ag ack diff");

/** For a program whose arguments are not understood: those that name something, also after `=`, `@` or a flag's letter. */
export function guessPaths({ program, args, cwd }: Call): PathUse[] {
  const readings = (arg: Arg): Arg[] => {
    const starts = new Set([
      0,
      arg.value.indexOf("=") + 1,
      arg.value.indexOf("@") + 1,
      /^-\w[./]/.test(arg.value) ? 2 : 0,
    ]);
    return [...starts].map((start) => sliceArg(arg, start)).filter(({ value }) => value !== "");
  };
  const ofFolder = READS_TREES.has(program) ? "tree" : "names";
  const named = usesOf(args.filter((arg) => isKnown(arg) && !arg.found).flatMap(readings), "content", cwd).flatMap(
    ({ path, use }): PathUse[] => {
      const stats = statOf(path);
      // A lone slash is more often a separator or a route than the root folder.
      if (stats?.isDirectory()) return path === "/" && ofFolder === "names" ? [] : [{ path, use: ofFolder }];
      return stats?.isFile() ? [{ path, use }] : [];
    },
  );
  return [
    ...named,
    ...usesOf(
      args.filter((arg) => arg.found),
      "content",
      cwd,
    ),
  ];
}
