/** What a command could get at without naming it, and the confinement that keeps it from that. */
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside, mainRootOf, nameFrom } from "../core/paths.ts";
import type { Decision } from "../core/policy.ts";
import type { Confinement } from "../core/sandbox.ts";
import { isTree, type JudgedPart, type JudgedUse, type Line, targetOf } from "./command-line.ts";
import { builtIn, byRule } from "./decisions.ts";
import type { PathJudge } from "./path-judge.ts";
import type { RuleSet } from "./rule-set.ts";
import { isProtectedName, mayBeSecret, PROTECTED_NAMES } from "./sensitive-paths.ts";
import type { PolicySettings } from "./settings.ts";
import { findRepository } from "./shell/programs/git-reading.ts";
import { changedFiles, everTrackedFiles, trackedFiles, Unlisted } from "./tracked-files.ts";
import { type Survey, TreeSurvey } from "./tree-survey.ts";

export const TOO_LARGE = builtIn("ask", "It reads a tree or a git history that is too large to check for secrets.");

/** How much of what git has stored a command can show. */
type Depth = "changes" | "files" | "history";

/** What is not plainly of the present counts as history. */
function depthOf({ text, aliases }: JudgedPart, root: string): Depth {
  const spelling = [text, ...aliases].find((each) => /^git (diff|grep|blame)( |$)/.test(each));
  if (!spelling) return "history";
  const [, command, ...args] = (spelling.split(/ --( |$)/)[0] ?? "").split(" ");
  const revisions = args.filter((arg) => !arg.startsWith("-") && arg !== "HEAD" && !existsSync(join(root, arg)));
  if (revisions.length > (command === "grep" ? 1 : 0)) return "history";
  return command === "diff" ? "changes" : "files";
}

export class CommandReach {
  readonly #survey: TreeSurvey;

  constructor(
    private readonly rules: RuleSet,
    private readonly paths: PathJudge,
    private readonly settings: PolicySettings,
  ) {
    this.#survey = new TreeSurvey(rules, paths, settings.mostFolders);
  }

  /** An objection, if it would show a withheld file by a recursive read, or out of git. */
  async exposure(
    { parts, uses, onlyReads }: Line,
    { isConfined }: { isConfined: boolean },
  ): Promise<Decision | undefined> {
    const trees = isConfined ? [] : uses.filter(isTree);
    const survey = await this.#survey.under(trees.map((use) => use.real));
    if (!survey) return TOO_LARGE;

    const hidesSecrets = isConfined && (!onlyReads || uses.some(isTree));
    const inGit = await Promise.all(parts.map((part) => this.#withheldInGit(part, hidesSecrets)));
    const exposed = [...survey.withheld, ...inGit.flatMap((paths) => paths ?? [])];
    const [rule] = exposed.flatMap((path) => this.rules.forPath("deny", "read", [path]));
    if (rule)
      return {
        ...byRule(rule),
        why: `It would read files that ${rule.text} denies. Name narrower paths, or use the grep tool.`,
      };
    if (inGit.includes(undefined)) return TOO_LARGE;
    if (exposed[0])
      return builtIn("ask", `It could show ${nameFrom(this.settings.cwd, exposed[0])}, which may hold secrets.`);
    return uses.some(({ use }) => use === "linked-tree")
      ? builtIn("ask", "It follows links, which can lead anywhere.")
      : undefined;
  }

  /** Undefined if the project is too large to find its secrets in. */
  async confinement({ onlyReads, uses }: Line): Promise<Confinement | undefined> {
    const { roots, secretPlaces, protectedPlaces } = this.paths;
    const writable = onlyReads ? [] : [...roots, ...this.settings.sandboxWritable];
    // All that a reading command names has been judged already.
    const trees = uses.filter(isTree).map((use) => use.real);
    // A worktree lies inside its project, whose secrets are as near as its own.
    const survey = await this.#survey.under(
      onlyReads ? trees : [...writable, mainRootOf(this.settings.projectRoot), ...trees],
    );
    if (!survey) return undefined;

    // A secret that the command names gets this far only by the user's leave.
    const named = uses.filter(({ finding }) => finding.kind === "secret" || finding.kind === "asked");
    const places = [...secretPlaces, ...this.rules.restrictedPaths("read")].filter((path) =>
      this.paths.isWithheld(path),
    );
    // A secret's name on a link makes a secret of its target.
    const hidden = new Set([...places, ...survey.withheld].map(targetOf));

    const atRoots = roots.flatMap((root) => PROTECTED_NAMES.map((name) => join(root, name)));
    const fixed = [...atRoots, ...protectedPlaces, ...this.rules.restrictedPaths("write"), ...survey.unchangeable];
    const isWritable = (path: string): boolean => writable.some((folder) => isInside(folder, path));
    return {
      writable,
      protected: [...new Set(fixed.filter(isWritable).flatMap((path) => [path, targetOf(path)]))].filter(isWritable),
      newcomers: onlyReads ? undefined : { roots, find: () => this.#newcomers(survey) },
      hidden: [...hidden].filter((path) => !named.some(({ real }) => isInside(path, real))),
      readable: uses.filter(({ finding }) => finding.kind === "output").map(({ real }) => real),
    };
  }

  async #newcomers(before: Survey): Promise<string[]> {
    const known = new Set(before.unchangeable);
    const now = (await this.#survey.under(this.paths.roots))?.unchangeable ?? [];
    // No command can have put anything into a folder that is protected itself.
    const isOutermost = (path: string): boolean =>
      this.paths.roots.some((root) => {
        const names = relative(root, path).split("/");
        return names[0] !== ".." && names.findIndex(isProtectedName) === names.length - 1;
      });
    return now.filter((path) => !known.has(path) && isOutermost(path));
  }

  /** Undefined if git takes too long to tell. To git, a file that the sandbox hides has changed. */
  async #withheldInGit(part: JudgedPart, hidesSecrets: boolean): Promise<string[] | undefined> {
    const shown = part.uses.filter(({ use }) => use === "tracked");
    const repositories = new Set(shown.map(({ real }) => findRepository(real).root ?? this.settings.projectRoot));
    const withheld = [...repositories].map((root) => this.#withheldIn(root, shown, depthOf(part, root), hidesSecrets));
    return Promise.all(withheld).then(
      (paths) => paths.flat(),
      (error) => (error instanceof Unlisted ? undefined : Promise.reject(error)),
    );
  }

  async #withheldIn(root: string, shown: JudgedUse[], depth: Depth, hidesSecrets: boolean): Promise<string[]> {
    const earlier = depth === "history" ? everTrackedFiles(root) : [];
    const stored = (await Promise.all([trackedFiles(root), earlier])).flat();
    const withheld = stored
      .filter((path) => mayBeSecret(path) || this.rules.restricts(path))
      .filter((path) => shown.some(({ real }) => isInside(real, path)) && this.paths.isWithheld(path));
    if (depth !== "changes" || hidesSecrets || withheld.length === 0) return withheld;
    const changed = new Set(await changedFiles(root));
    return withheld.filter((path) => changed.has(path) || this.rules.restricts(path));
  }
}
