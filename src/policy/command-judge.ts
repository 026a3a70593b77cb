/** Decides about a command line: whether it may run, and whether in the sandbox. */
import { existsSync } from "node:fs";
import { isInside, nameFrom } from "../core/paths.ts";
import type { Circumstances, Decision } from "../core/policy.ts";
import type { SandboxStatus } from "../core/sandbox.ts";
import type { Access, Grant } from "../protocol/permissions.ts";
import {
  isSandboxScratch,
  isUnallowedRedirect,
  type JudgedPart,
  type JudgedUse,
  type Line,
  readLine,
} from "./command-line.ts";
import { CommandReach, TOO_LARGE } from "./command-reach.ts";
import { BYPASSED, builtIn, byRule, GRANTED, isGranted, OUTPUT_IS_FIXED, PLAN_ONLY } from "./decisions.ts";
import type { PathJudge } from "./path-judge.ts";
import type { ReadyRule, RuleSet } from "./rule-set.ts";
import { namesCommand } from "./rules.ts";
import type { PolicySettings } from "./settings.ts";
import { NOT_ENTERED } from "./tree-survey.ts";

const LONGEST_REASON = 200;
const RUNS_OUTSIDE = "It will run outside the sandbox.";
const SANDBOXED: Decision = { verdict: "allow", by: "mode", why: "acceptEdits runs it in the sandbox." };

type Execution = Extract<Access, { kind: "execute" }>;

/** One command under judgment. */
interface Case extends Circumstances {
  access: Execution;
  line: Line;
  sandbox: SandboxStatus;
  acceptsEdits: boolean;
}

export class CommandJudge {
  readonly #reach: CommandReach;

  constructor(
    private readonly rules: RuleSet,
    private readonly paths: PathJudge,
    private readonly settings: PolicySettings,
  ) {
    this.#reach = new CommandReach(rules, paths, settings);
  }

  async decide(access: Execution, circumstances: Circumstances): Promise<Decision> {
    const { home, projectRoot } = this.settings;
    const line = readLine(access.command, { cwd: access.cwd, home, projectRoot }, this.rules, this.paths);
    return { ...(await this.#decide(access, line, circumstances)), onlyReads: line.onlyReads };
  }

  async #decide(access: Execution, line: Line, circumstances: Circumstances): Promise<Decision> {
    const { mode, grants } = circumstances;
    const denied = this.#restrictingRule("deny", access, line);
    if (denied) return byRule(denied);
    if (line.uses.some(({ use, finding }) => use === "write" && finding.kind === "output")) return OUTPUT_IS_FIXED;
    if (mode === "bypassPermissions") return (await this.#denialWithoutQuestions(line)) ?? BYPASSED;
    if (mode === "plan" && !line.onlyReads) return PLAN_ONLY;

    const acceptsEdits = mode === "acceptEdits" || isGranted(grants, { kind: "edits" });
    const each: Case = { ...circumstances, access, line, acceptsEdits, sandbox: await this.settings.sandboxStatus() };
    const asked = this.#restrictingRule("ask", access, line);
    const concern = asked ? byRule(asked) : this.#concern(each);
    const decision = (concern ? undefined : await this.#withoutQuestion(each)) ?? (await this.#question(each, concern));
    return this.#againstLeaving(each, decision) ?? decision;
  }

  /** A command can end up outside the sandbox without the model having asked for that. */
  #againstLeaving({ access, line, sandbox }: Case, { verdict, by, why, confinement }: Decision): Decision | undefined {
    if (!sandbox.isOn || confinement || line.onlyReads || verdict === "deny") return undefined;
    const spellings = spellingsOf(access, line);
    const [denied] = this.rules.forCommand("deny", "unsandboxed", spellings);
    if (denied) return byRule(denied);
    const [asked] = this.rules.forCommand("ask", "unsandboxed", spellings);
    if (!asked || (verdict === "ask" && by === "rule")) return undefined;
    const question = byRule(asked);
    return { ...question, why: `${verdict === "ask" ? why : RUNS_OUTSIDE} ${question.why}` };
  }

  #restrictingRule(verdict: "deny" | "ask", access: Execution, line: Line): ReadyRule | undefined {
    const { uses } = line;
    const spellings = spellingsOf(access, line);
    const [ofCommand] = this.rules.forCommand(verdict, "bash", spellings);
    const [ofLeaving] = access.outside === undefined ? [] : this.rules.forCommand(verdict, "unsandboxed", spellings);
    const kind = verdict === "deny" ? "denied" : "asked";
    const [ofPath] = uses.flatMap(({ finding }) => (finding.kind === kind ? finding.rule : []));
    // To move or delete a folder is to change all that is in it.
    const written = uses.filter(({ use, real }) => use === "write" && real !== this.settings.projectRoot);
    const below = this.rules
      .restrictedPaths("write")
      .filter((path) => written.some(({ real }) => isInside(real, path)) && existsSync(path));
    return ofCommand ?? ofLeaving ?? ofPath ?? below.flatMap((path) => this.rules.forPath(verdict, "write", [path]))[0];
  }

  /** With nobody to ask and no sandbox, what a deny rule may cover is refused. */
  async #denialWithoutQuestions(line: Line): Promise<Decision | undefined> {
    if (line.unclear && this.rules.has("deny", "command")) {
      return builtIn("deny", `It ${line.unclear}, so the deny rules cannot be checked. Write it plainly.`);
    }
    if (!this.rules.has("deny", "read")) return undefined;
    const exposure = await this.#reach.exposure(line, { isConfined: false });
    if (exposure === TOO_LARGE)
      return builtIn(
        "deny",
        "It reads a tree or a git history that is too large to check against the deny rules. Name narrower paths, or use the grep tool.",
      );
    return exposure?.verdict === "deny" ? exposure : undefined;
  }

  /** What always takes a question, sandbox or not. */
  #concern({ line: { parts, unclear }, sandbox }: Case): Decision | undefined {
    if (unclear) return builtIn("ask", `It ${unclear}.`);
    for (const { caution, allowedBy, uses } of parts) {
      if (caution && !allowedBy) return builtIn("ask", `It ${caution}.`);
      for (const { finding, use, real } of uses) {
        const name = nameFrom(this.settings.cwd, real);
        if (finding.kind === "secret") return builtIn("ask", `It reads ${name}, which may hold secrets.`);
        if (finding.kind === "protected")
          return builtIn("ask", `It changes ${name}, which can grant rights or run later.`);
        const isExcused =
          (allowedBy?.specifier?.includes("*") === false && use !== "write") ||
          (sandbox.isOn && (this.#belongsToSandbox(real) || (real === "/tmp" && use === "names")));
        if (finding.kind === "outside" && !isExcused) return builtIn("ask", `It uses ${name}, outside the project.`);
      }
    }
    return undefined;
  }

  /** Undefined if it takes a question after all. */
  async #withoutQuestion({ access, line, sandbox, mode, acceptsEdits }: Case): Promise<Decision | undefined> {
    const allowed = allowedByItself(line, acceptsEdits);
    const isAskedOut = access.outside !== undefined;
    const isLetOut = allowed && (isAskedOut || this.#needsOutside(line)) && this.#rulesLetOut(line, access.cwd);
    const isConfined = sandbox.isOn && !isLetOut;
    const ruling = allowed ?? (isConfined && mode === "acceptEdits" ? SANDBOXED : undefined);
    if (!ruling || (isConfined && isAskedOut) || (await this.#reach.exposure(line, { isConfined }))) return undefined;
    if (!isConfined) return ruling;
    const confinement = await this.#reach.confinement(line);
    return confinement && { ...ruling, confinement };
  }

  async #question(each: Case, concern: Decision | undefined): Promise<Decision> {
    const { access, line, sandbox, mode, grants } = each;
    // Asking to run it where it is bound to fail would only lead to a second question.
    const staysIn = sandbox.isOn && access.outside === undefined && !this.#needsOutside(line) && !line.onlyReads;
    const confinement = staysIn ? await this.#reach.confinement(line) : undefined;
    const exposure = await this.#reach.exposure(line, { isConfined: confinement !== undefined });
    if (exposure?.verdict === "deny") return exposure;

    const isOutside = sandbox.isOn && !confinement;
    const reasons = [
      isOutside && !line.onlyReads && RUNS_OUTSIDE,
      staysIn && !confinement && "The project has too many folders to find the secrets that the sandbox must hide.",
      concern?.why,
      exposure?.why,
      isOutside &&
        access.outside &&
        `The model's reason: ${access.outside.replace(/\s+/g, " ").slice(0, LONGEST_REASON)}`,
      !sandbox.isOn &&
        mode === "acceptEdits" &&
        !concern &&
        !exposure &&
        `There is no sandbox to run it in: ${sandbox.why}`,
    ];
    const why = reasons.filter(Boolean).join(" ");
    if (concern?.by === "rule") return { ...concern, why, confinement };
    const offer: Grant = { kind: "command", command: access.command, cwd: access.cwd, isOutside };
    if (isGranted(grants, offer)) return { ...GRANTED, confinement };
    return { ...builtIn("ask", why), offer, always: exposure ? undefined : rulesToStore(each), confinement };
  }

  #belongsToSandbox(path: string): boolean {
    return isSandboxScratch(path) || this.settings.sandboxWritable.some((folder) => isInside(folder, path));
  }

  #needsOutside({ parts }: Pick<Line, "parts">): boolean {
    const { roots } = this.paths;
    const isBeyond = ({ use, finding, real }: JudgedUse): boolean => {
      if (use !== "write" || finding.kind === "inside") return false;
      return (
        finding.kind === "protected" ||
        finding.kind === "asked" ||
        !(this.#belongsToSandbox(real) || roots.some((root) => isInside(root, real)))
      );
    };
    return parts.some((part) => part.needsOutside || part.uses.some(isBeyond));
  }

  /** A rule that names a command lets it out if it is of no use inside. Otherwise that takes a rule of its own. */
  #rulesLetOut({ parts, uses }: Line, cwd: string): boolean {
    // Nothing watches what sandboxed commands leave in those folders, such as a repository with hooks.
    if ([cwd, ...uses.map(({ real }) => real)].some((path) => path.split("/").some((name) => NOT_ENTERED.has(name))))
      return false;
    const isLetOut = (part: JudgedPart): boolean =>
      (part.needsOutside && namesCommand(part.allowedBy?.specifier)) ||
      (part.onlyReads && this.#needsOutside({ parts: [part] })) ||
      this.rules.forCommand("allow", "unsandboxed", [part.text]).length > 0;
    return parts.some(isLetOut) && parts.every((part) => isLetOut(part) || part.onlyReads);
  }
}

const spellingsOf = ({ command }: Execution, { parts }: Line): string[] => [
  command.trim(),
  ...parts.flatMap((part) => [part.text, ...part.aliases]),
];

/** Whether each part only reads or has a rule. */
function allowedByItself({ parts, uses, onlyReads }: Line, acceptsEdits: boolean): Decision | undefined {
  if (onlyReads) return builtIn("allow", "It only reads.");
  if (!parts.every((part) => part.onlyReads || part.allowedBy)) return undefined;
  if (!acceptsEdits && uses.some(isUnallowedRedirect)) return undefined;
  const rule = parts.find((part) => !part.onlyReads)?.allowedBy;
  return rule ? byRule(rule) : builtIn("allow", "It only reads, and writes where edits are allowed.");
}

/** One narrow rule for each part that needs one. None if they would not be enough to let it run unasked. */
function rulesToStore({ line: { parts, uses, unclear }, access, sandbox, acceptsEdits }: Case): string[] | undefined {
  const isGuarded = ({ finding: { kind } }: JudgedUse): boolean =>
    kind === "secret" || kind === "protected" || kind === "outside";
  const needing = parts.filter((part) => !part.onlyReads);
  if (unclear || uses.some(isGuarded)) return undefined;
  if ((!acceptsEdits && uses.some(isUnallowedRedirect)) || !needing.every((part) => part.suggestion)) return undefined;
  const rules = needing.flatMap(({ suggestion, allowedBy, needsOutside }) => [
    ...(allowedBy ? [] : [`Bash(${suggestion})`]),
    ...(sandbox.isOn && access.outside !== undefined && !needsOutside ? [`Unsandboxed(${suggestion})`] : []),
  ]);
  return rules.length > 0 ? [...new Set(rules)] : undefined;
}
