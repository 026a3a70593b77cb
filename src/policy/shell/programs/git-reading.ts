/** The subcommands of git that only read, and how much of what is stored each can show. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside, realPath } from "../../../core/paths.ts";
import type { PathUse } from "../analysis.ts";
import { type Arg, valuesOf } from "../args.ts";
import { foldersAbove, usesOf } from "../files.ts";
import { type Flags, flags, type Options, parseOptions } from "./options.ts";
import { type Call, type Effect, reads } from "./program.ts";

const SUMMARIES = [
  "--stat",
  "--shortstat",
  "--numstat",
  "--name-only",
  "--name-status",
  "--summary",
  "--raw",
  "--quiet",
  "-s",
  "--no-patch",
];
/** A search tells of content too, one guess at a time. */
const PATCHES = [
  "-p",
  "-u",
  "--patch",
  "-U",
  "--unified",
  "--word-diff",
  "--color-words",
  "-W",
  "--check",
  "-S",
  "-G",
  "-L",
  "--cc",
];

const DIFF = `-abpRsuwWz -BCMU? -GS= --stat? --shortstat --numstat --name-only --name-status --summary --raw --quiet --patch --no-patch
  --unified? --word-diff? --color-words? --color? --no-color --color-moved? --check --cc --exit-code --diff-filter= --find-renames?
  --no-renames --ignore-all-space --ignore-space-change --ignore-blank-lines --ignore-space-at-eol --no-ext-diff --no-textconv
  --no-prefix --relative? --minimal --patience --histogram --abbrev?`;
const COMMITS = `-# -iE -n= --max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep= --all --branches?
  --tags? --remotes? --merges --no-merges --first-parent --reverse --topo-order --date-order --left-right --cherry-pick --not
  --ancestry-path --all-match --invert-grep --no-walk --oneline --pretty? --format? --date= --abbrev-commit --parents`;
const LOG = flags(`${DIFF} ${COMMITS} -g -L= --graph --decorate? --no-decorate --follow --source --full-history`);
const REFS = "--contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format=";

interface Subcommand {
  flags: Flags;
  /** When it shows what is in files. */
  shows?: "always" | "unless summed up" | "if asked";
  /** For one that writes when given other operands. */
  lists?: (options: Options) => boolean;
}

const listsIfBare = (options: Options): boolean => options.operands.length === 0 || options.has("--list", "-l");

const SUBCOMMANDS = new Map<string, Subcommand>(
  Object.entries({
    status: {
      flags: flags(
        "-bsz -u? --short --branch --long --porcelain? --untracked-files? --ignored? --show-stash --no-renames",
      ),
    },
    diff: { flags: flags(`${DIFF} --cached --staged --merge-base --no-index`), shows: "unless summed up" },
    show: { flags: LOG, shows: "unless summed up" },
    log: { flags: LOG, shows: "if asked" },
    reflog: {
      flags: LOG,
      shows: "if asked",
      lists: ({ operands }) => /^(show|HEAD)$/.test(operands[0]?.value ?? "show"),
    },
    "stash list": { flags: flags("-# --oneline --stat? --date= --format?") },
    "stash show": { flags: flags("-p --patch --stat? --name-only --name-status"), shows: "always" },
    blame: { flags: flags("-eflnpstw -CM? -L= --porcelain --line-porcelain --show-email --date="), shows: "always" },
    grep: {
      flags:
        flags(`-# -cEFhHiIlLnopPqvwW -ABCe= --cached --count --line-number --ignore-case --word-regexp --fixed-strings
        --extended-regexp --files-with-matches --name-only --heading --break --color? --no-color --and --or --not`),
      shows: "always",
    },
    "cat-file": { flags: flags("-epst"), shows: "always" },
    "diff-tree": { flags: flags(`${DIFF} -r --no-commit-id --root`), shows: "if asked" },
    "ls-files": {
      flags: flags(
        "-cdimostuz --cached --deleted --modified --others --ignored --stage --unmerged --directory --exclude-standard --full-name --error-unmatch --eol",
      ),
    },
    "ls-tree": { flags: flags("-dlrtz --name-only --long --full-name --full-tree") },
    "check-ignore": { flags: flags("-nqv --verbose --quiet --no-index") },
    "rev-parse": {
      flags:
        flags(`-q --verify --quiet --short? --abbrev-ref? --symbolic-full-name --show-toplevel --show-prefix --show-cdup --git-dir
        --git-common-dir --absolute-git-dir --is-inside-work-tree --is-bare-repository --is-shallow-repository`),
    },
    "rev-list": { flags: flags(`${COMMITS} --count --max-parents?`) },
    shortlog: { flags: flags("-# -ens --summary --numbered --email --all --no-merges --since= --until=") },
    "merge-base": { flags: flags("-a --all --is-ancestor --fork-point") },
    describe: { flags: flags("--all --tags --always --long --contains --exact-match --abbrev? --match=") },
    "name-rev": { flags: flags("--name-only --tags") },
    "show-ref": { flags: flags("-dq --head --heads --tags --verify --quiet --hash?") },
    "for-each-ref": { flags: flags(`${REFS} --count=`) },
    "count-objects": { flags: flags("-vH") },
    "symbolic-ref": { flags: flags("-q --quiet --short"), lists: ({ operands }) => operands.length === 1 },
    branch: {
      flags: flags(`${REFS} -arv --all --remotes --verbose --list --show-current --color? --no-color`),
      lists: listsIfBare,
    },
    tag: { flags: flags(`${REFS} -l -n? --list`), lists: listsIfBare },
    remote: { flags: flags(""), lists: listsIfBare },
    "worktree list": { flags: flags("-v --porcelain") },
  } satisfies Record<string, Subcommand>),
);

/** As in `HEAD:src/a.ts` and `:2:a.ts`. */
const STORED_FILE = /^(?::\d|(?:[^:{]|\{[^}]*\})*):(?![/!^(])(.*)$/s;
/** It may be a file's id, and then no path limits what is shown. */
const OBJECT_ID = /(^|\.\.|-g)[\da-f]{4,}($|\.\.|\^\{)/i;
const PATH_PATTERN = /^:|[*?[\\]/;

/** A bare repository can come inside a cloned one, with a config that makes `git status` run anything. */
export function findRepository(cwd: string): { root?: string; isBare: boolean } {
  for (const folder of foldersAbove(realPath(cwd))) {
    const has = (name: string): boolean => existsSync(join(folder, name));
    if (has("HEAD") && (has("refs") || has("commondir"))) return { isBare: true };
    if (has(".git")) return { root: folder, isBare: false };
  }
  return { isBare: false };
}

/** Here `program` is the subcommand. */
export function readGit({ program, args, cwd }: Call, root: string | undefined): Effect | undefined {
  const name = SUBCOMMANDS.has(program) ? program : `${program} ${args[0]?.value}`;
  const subcommand = program.includes(" ") ? undefined : SUBCOMMANDS.get(name);
  const options = subcommand && parseOptions(name === program ? args : args.slice(1), subcommand.flags);
  if (!options || subcommand.lists?.(options) === false) return undefined;

  const here: PathUse = { path: cwd, use: "names" };
  if (name === "diff" && comparesFiles(options, cwd, root))
    return reads([here, ...usesOf(options.operands, "tree", cwd)]);
  const { shows } = subcommand;
  const showsContent =
    shows === "always" ||
    (shows && options.has(...PATCHES)) ||
    (shows === "unless summed up" && !options.has(...SUMMARIES));
  return reads([here, ...(shows ? shownPaths(name, options, Boolean(showsContent), realPath(cwd), root ?? cwd) : [])]);
}

/** Given a path outside the repository, git diff compares any two files or folders. */
function comparesFiles(options: Options, cwd: string, root: string | undefined): boolean {
  const isOutside = ({ value }: Arg): boolean => !isInside(root ?? cwd, resolve(realPath(cwd), value));
  return root === undefined || options.has("--no-index") || options.operands.some(isOutside);
}

function shownPaths(name: string, options: Options, showsContent: boolean, cwd: string, root: string): PathUse[] {
  const skipped = name === "grep" && !options.has("-e") ? 1 : 0;
  const operands = valuesOf(options.operands).slice(skipped);
  const firstPath =
    options.separator === undefined
      ? operands.findIndex((word) => existsSync(resolve(cwd, word)))
      : Math.max(options.separator - skipped, 0);
  // blame takes its file and its revision in either order.
  const revisions = name === "blame" ? [] : firstPath < 0 ? operands : operands.slice(0, firstPath);
  const pathspecs = operands.slice(revisions.length);
  const stored = operands
    .flatMap((word) => STORED_FILE.exec(word)?.[1] ?? [])
    .map((path) => resolve(/^\.\.?\//.test(path) ? cwd : root, path));

  const isOnlyStored = /^(show|cat-file)$/.test(name) && stored.length > 0 && stored.length === operands.length;
  const isLimited =
    pathspecs.length > 0 &&
    stored.length === 0 &&
    (name === "blame" || !options.has("-L")) &&
    !operands.some((word) => PATH_PATTERN.test(word));
  const mayNameFile = !/^(log|reflog)$/.test(name) && revisions.some((word) => OBJECT_ID.test(word));
  const showsAll = mayNameFile || (showsContent && !isOnlyStored && (!isLimited || name === "stash show"));
  const named = showsContent ? pathspecs.map((path) => resolve(cwd, path)) : [];
  return [...stored, ...named, ...(showsAll ? [root] : [])].map((path) => ({ path, use: "tracked" }));
}
