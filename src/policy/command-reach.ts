/** What a command could get at without naming it, and the confinement that keeps it from that. */
import { join } from "node:path";
import { isInside, nameFrom } from "../core/paths.ts";
import type { Decision } from "../core/policy.ts";
import type { Confinement } from "../core/sandbox.ts";
import { isTree, type JudgedPart, type Line, targetOf } from "./command-line.ts";
import { builtIn, byRule } from "./decisions.ts";
import type { PathJudge } from "./path-judge.ts";
import type { RuleSet } from "./rule-set.ts";
import { looksSecret, PROTECTED_NAMES } from "./sensitive-paths.ts";
import type { PolicySettings } from "./settings.ts";
import { deletedFiles, trackedFiles } from "./tracked-files.ts";
import { TreeSurvey } from "./tree-survey.ts";

/** Git commands that can show what is no longer in the working tree. */
const SHOWS_HISTORY = /\b(log|show|stash|whatchanged)\b|[~^]|\.\./;

export class CommandReach {
  readonly #survey: TreeSurvey;
  #deleted?: Promise<string[]>;

  constructor(
    private readonly rules: RuleSet,
    private readonly paths: PathJudge,
    private readonly settings: PolicySettings,
  ) {
    this.#survey = new TreeSurvey(rules, paths);
  }

  /** An objection, if it would show a withheld file by a recursive read, or out of git. */
  async exposure({ parts, uses }: Line, { isConfined }: { isConfined: boolean }): Promise<Decision | undefined> {
    const trees = isConfined ? [] : uses.filter(isTree);
    const survey = await this.#survey.under(trees.map((use) => use.real));
    if (!survey) return builtIn("ask", "It reads a tree that is too large to check for secrets.");

    const exposed = [...survey.withheld, ...(await this.#withheldInGit(parts))];
    const [rule] = exposed.flatMap((path) => this.rules.forPath("deny", "read", [path]));
    if (rule)
      return {
        ...byRule(rule),
        why: `It would read files that ${rule.text} denies. Name narrower paths, or use the grep tool.`,
      };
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
    const survey = await this.#survey.under([
      ...(onlyReads ? [] : roots),
      ...uses.filter(isTree).map((use) => use.real),
    ]);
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
      hidden: [...hidden].filter((path) => !named.some(({ real }) => isInside(path, real))),
    };
  }

  async #withheldInGit(parts: JudgedPart[]): Promise<string[]> {
    const showing = parts.filter((part) => part.uses.some(({ use }) => use === "tracked"));
    if (showing.length === 0) return [];
    const { projectRoot } = this.settings;
    const needsHistory = showing.some((part) => SHOWS_HISTORY.test(part.text));
    if (needsHistory) this.#deleted ??= deletedFiles(projectRoot);
    const stored = (await trackedFiles(projectRoot)).concat((needsHistory && (await this.#deleted)) || []);
    const shown = showing.flatMap((part) => part.uses.filter(({ use }) => use === "tracked"));
    return stored
      .filter((path) => looksSecret(path) || this.rules.restricts(path))
      .filter((path) => shown.some(({ real }) => isInside(real, path)) && this.paths.isWithheld(path));
  }
}
