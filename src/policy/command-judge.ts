/** Decides about a command line: whether it may run, and how far the sandbox lets it reach. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInside, nameFrom, realPath } from "../core/paths.ts";
import type { Circumstances, Decision } from "../core/policy.ts";
import type { Confinement } from "../core/sandbox.ts";
import type { Access, Grant } from "../protocol/permissions.ts";
import { BYPASSED, builtIn, byRule, GRANTED, isGranted, PLAN_ONLY } from "./decisions.ts";
import type { Finding, PathJudge } from "./path-judge.ts";
import type { ReadyRule, RuleSet } from "./rule-set.ts";
import { namesCommand } from "./rules.ts";
import { looksSecret, PROTECTED_NAMES } from "./sensitive-paths.ts";
import type { PolicySettings } from "./settings.ts";
import type { CommandPart, PathUse } from "./shell/analysis.ts";
import { analyzeCommand } from "./shell/analyze.ts";
import { deletedFiles, trackedFiles } from "./tracked-files.ts";
import { TreeSurvey } from "./tree-survey.ts";

type Execution = Extract<Access, { kind: "execute" }>;

interface JudgedUse extends PathUse {
  real: string;
  finding: Finding;
}

interface JudgedPart extends CommandPart {
  uses: JudgedUse[];
  allowedBy?: ReadyRule;
}

interface Line {
  parts: JudgedPart[];
  uses: JudgedUse[];
  unclear?: string;
  onlyReads: boolean;
}

/** Git commands that can show what is no longer in the working tree. */
const SHOWS_HISTORY = /\b(log|show|stash|whatchanged)\b|[~^]|\.\./;

const LONGEST_REASON = 200;

const isTree = ({ use }: PathUse): boolean => use === "tree" || use === "linked-tree";

export class CommandJudge {
  readonly #survey: TreeSurvey;
  #deleted?: Promise<string[]>;

  constructor(
    private readonly rules: RuleSet,
    private readonly paths: PathJudge,
    private readonly settings: PolicySettings,
  ) {
    this.#survey = new TreeSurvey(rules, paths);
  }

  async decide(access: Execution, circumstances: Circumstances): Promise<Decision> {
    const line = this.#read(access);
    return { ...(await this.#decide(access, line, circumstances)), onlyReads: line.onlyReads };
  }

  #read({ command, cwd }: Execution): Line {
    const { home, projectRoot } = this.settings;
    const analysis = analyzeCommand(command, { cwd, home, projectRoot });
    const parts = analysis.parts.map((part): JudgedPart => {
      const uses = part.paths.map((use) => {
        const real = realPath(use.path);
        const how = use.use === "write" ? "write" : use.use === "names" ? "list" : "read";
        return { ...use, real, finding: this.paths.judge(how, [real, use.path]) };
      });
      const allowing = this.rules.forCommand("allow", "bash", [part.text]);
      return { ...part, uses, allowedBy: allowing.find((rule) => !part.caution || namesCommand(rule.specifier)) };
    });
    const uses = parts.flatMap((part) => part.uses);
    const onlyReads =
      !analysis.unclear && parts.every((part) => part.onlyReads) && !uses.some(({ use }) => use === "write");
    return { parts, uses, unclear: analysis.unclear, onlyReads };
  }

  async #decide(access: Execution, line: Line, { mode, grants }: Circumstances): Promise<Decision> {
    const denied = this.#restrictingRule("deny", access, line);
    if (denied) return byRule(denied);
    if (mode === "bypassPermissions") return (await this.#denialWithoutQuestions(line)) ?? BYPASSED;
    if (mode === "plan" && !line.onlyReads) return PLAN_ONLY;

    const sandbox = await this.settings.sandboxStatus();
    const wantsOut = sandbox.isOn && access.outside !== undefined;
    const exposure = await this.#exposure(line, sandbox.isOn && !wantsOut);
    if (exposure?.verdict === "deny") return exposure;
    const asked = this.#restrictingRule("ask", access, line);
    const concern = (asked && byRule(asked)) ?? this.#concern(line, sandbox.isOn) ?? exposure;

    const acceptsEdits = mode === "acceptEdits" || isGranted(grants, { kind: "edits" });
    const ruling = concern ?? this.#withoutQuestion(line, acceptsEdits);
    const needsOut = line.parts.some((part) => part.needsOutside) || line.uses.some(isBeyondSandbox);
    if (ruling?.verdict === "allow" && (wantsOut || needsOut) && this.#rulesLetOut(line)) return ruling;
    const isSandboxEnough = !ruling && mode === "acceptEdits";
    if (!wantsOut && (ruling?.verdict === "allow" || (isSandboxEnough && sandbox.isOn))) {
      const confinement = sandbox.isOn ? await this.#confine(line) : undefined;
      if (confinement || !sandbox.isOn) return { ...(ruling ?? SANDBOXED), confinement };
    }

    // Asking to run it where it is bound to fail would only lead to a second question.
    const staysIn = sandbox.isOn && !wantsOut && !needsOut && !line.onlyReads;
    const confinement = staysIn ? await this.#confine(line) : undefined;
    const isOutside = sandbox.isOn && !confinement;
    const offer: Grant = { kind: "command", command: access.command, cwd: access.cwd, isOutside };
    if (!asked && isGranted(grants, offer)) return { ...GRANTED, confinement };

    const reasons = [
      concern?.why,
      isOutside && (wantsOut || !line.onlyReads) && "It will run outside the sandbox.",
      wantsOut && `The model's reason: ${access.outside?.replace(/\s+/g, " ").slice(0, LONGEST_REASON)}`,
      isSandboxEnough && !sandbox.isOn && `There is no sandbox to run it in: ${sandbox.why}`,
    ];
    const why = reasons.filter(Boolean).join(" ");
    if (asked) return { ...byRule(asked), why, confinement };
    return {
      ...builtIn("ask", why),
      offer,
      always: this.#rulesToStore(line, wantsOut, acceptsEdits, exposure),
      confinement,
    };
  }

  #restrictingRule(
    verdict: "deny" | "ask",
    { command, outside }: Execution,
    { parts, uses }: Line,
  ): ReadyRule | undefined {
    const spellings = [command.trim(), ...parts.flatMap((part) => [part.text, ...part.aliases])];
    const [ofCommand] = this.rules.forCommand(verdict, "bash", spellings);
    const [ofLeaving] = outside === undefined ? [] : this.rules.forCommand(verdict, "unsandboxed", spellings);
    const kind = verdict === "deny" ? "denied" : "asked";
    return ofCommand ?? ofLeaving ?? uses.flatMap(({ finding }) => (finding.kind === kind ? finding.rule : []))[0];
  }

  /** With nobody to ask and no sandbox, what a deny rule may cover is refused. */
  async #denialWithoutQuestions(line: Line): Promise<Decision | undefined> {
    if (line.unclear && this.rules.has("deny", "command")) {
      return builtIn("deny", `It ${line.unclear}, so the deny rules cannot be checked. Write it plainly.`);
    }
    const exposure = this.rules.has("deny", "read") ? await this.#exposure(line, false) : undefined;
    return exposure?.verdict === "deny" ? exposure : undefined;
  }

  /** What always takes a question, sandbox or not. */
  #concern({ parts, unclear }: Line, hasSandbox: boolean): Decision | undefined {
    if (unclear) return builtIn("ask", `It ${unclear}.`);
    for (const { caution, allowedBy, uses } of parts) {
      if (caution && !allowedBy) return builtIn("ask", `It ${caution}.`);
      for (const { finding, use, real } of uses) {
        const name = nameFrom(this.settings.cwd, real);
        if (finding.kind === "secret") return builtIn("ask", `It reads ${name}, which may hold secrets.`);
        if (finding.kind === "protected")
          return builtIn("ask", `It changes ${name}, which can grant rights or run later.`);
        const isExcused = (allowedBy && use !== "write") || (hasSandbox && this.#isSandboxScratch(real));
        if (finding.kind === "outside" && !isExcused) return builtIn("ask", `It uses ${name}, outside the project.`);
      }
    }
    return undefined;
  }

  /** The sandbox has a /tmp of its own, so what the host's lacks is the sandbox's. */
  #isSandboxScratch(path: string): boolean {
    const [top] = /^\/tmp\/[^/]+/.exec(path) ?? [];
    return (
      (top !== undefined && !existsSync(top)) || this.settings.sandboxWritable.some((folder) => isInside(folder, path))
    );
  }

  /** Whether it would show a withheld file without naming it: by a recursive read, or out of git. */
  async #exposure({ parts, uses }: Line, isConfined: boolean): Promise<Decision | undefined> {
    if (uses.some(({ use }) => use === "linked-tree") && !isConfined)
      return builtIn("ask", "It follows links, which can lead anywhere.");
    const trees = isConfined ? [] : uses.filter(isTree).map((use) => use.real);
    const survey = await this.#survey.under(trees);
    if (!survey) return builtIn("ask", "It reads a tree that is too large to check for secrets.");

    const exposed = [...survey.withheld, ...(await this.#withheldInGit(parts))];
    const [rule] = exposed.flatMap((path) => this.rules.forPath("deny", "read", [path]));
    if (rule)
      return {
        ...byRule(rule),
        why: `It would read files that ${rule.text} denies. Name narrower paths, or use the grep tool.`,
      };
    return exposed[0]
      ? builtIn("ask", `It could show ${nameFrom(this.settings.cwd, exposed[0])}, which may hold secrets.`)
      : undefined;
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

  /** A redirect is a write of its own, which a rule for the program does not cover. */
  #withoutQuestion({ parts, uses, onlyReads }: Line, acceptsEdits: boolean): Decision | undefined {
    if (onlyReads) return builtIn("allow", "It only reads.");
    if (!parts.every((part) => part.onlyReads || part.allowedBy)) return undefined;
    if (!acceptsEdits && uses.some(isUnallowedRedirect)) return undefined;
    const rule = parts.find((part) => !part.onlyReads)?.allowedBy;
    return rule ? byRule(rule) : builtIn("allow", "It only reads, and writes where edits are allowed.");
  }

  /** A rule for a program lets it out only if it is of no use inside. Otherwise that takes a rule of its own. */
  #rulesLetOut({ parts }: Line): boolean {
    const isLetOut = (part: JudgedPart): boolean =>
      part.needsOutside ||
      part.uses.some(isBeyondSandbox) ||
      this.rules.forCommand("allow", "unsandboxed", [part.text]).length > 0;
    return parts.some(isLetOut) && parts.every((part) => isLetOut(part) || (part.onlyReads && !part.uses.some(isTree)));
  }

  /** One narrow rule for each part that needs one. None if they would not be enough to let it run unasked. */
  #rulesToStore(
    { parts, uses, unclear }: Line,
    wantsOut: boolean,
    acceptsEdits: boolean,
    exposure?: Decision,
  ): string[] | undefined {
    const isGuarded = ({ finding, use }: JudgedUse): boolean =>
      finding.kind === "secret" || finding.kind === "protected" || (finding.kind === "outside" && use === "write");
    if (unclear || exposure || uses.some(isGuarded) || (!acceptsEdits && uses.some(isUnallowedRedirect)))
      return undefined;
    const needing = parts.filter((part) => !part.onlyReads);
    const readsOutside = parts.some(
      (part) => part.onlyReads && part.uses.some(({ finding }) => finding.kind === "outside"),
    );
    if (readsOutside || !needing.every((part) => part.suggestion)) return undefined;
    const rules = needing.flatMap(({ suggestion, allowedBy, needsOutside }) => [
      ...(allowedBy ? [] : [`Bash(${suggestion})`]),
      ...(wantsOut && !needsOutside ? [`Unsandboxed(${suggestion})`] : []),
    ]);
    return rules.length > 0 ? [...new Set(rules)] : undefined;
  }

  /** Undefined if the project is too large to find its secrets in. */
  async #confine({ onlyReads, uses }: Line): Promise<Confinement | undefined> {
    const { roots, secretPlaces, protectedPlaces } = this.paths;
    const writable = onlyReads ? [] : [...roots, ...this.settings.sandboxWritable];
    // All that a reading command names has been judged already.
    const survey = await this.#survey.under(onlyReads ? uses.filter(isTree).map((use) => use.real) : roots);
    if (!survey) return undefined;

    // A secret that the command names got this far only by the user's leave.
    const named = uses
      .filter(({ finding }) => finding.kind === "secret" || finding.kind === "asked")
      .map((use) => use.real);
    const places = [...secretPlaces, ...this.rules.restrictedPaths("read")].map((path) => realPath(path));
    const hidden = [...places.filter((path) => this.paths.isWithheld(path)), ...survey.withheld];
    const fixed = [
      ...roots.flatMap((root) => PROTECTED_NAMES.map((name) => join(root, name))),
      ...protectedPlaces,
      ...this.rules.restrictedPaths("write"),
    ];
    const unchangeable = [...fixed, ...survey.unchangeable].flatMap((path) => [path, realPath(path)]);
    return {
      writable,
      protected: [...new Set(unchangeable)].filter((path) => writable.some((folder) => isInside(folder, path))),
      hidden: [...new Set(hidden)].filter((path) => !named.some((each) => isInside(path, each))),
    };
  }
}

const SANDBOXED: Decision = { verdict: "allow", by: "mode", why: "acceptEdits runs it in the sandbox." };

const isUnallowedRedirect = ({ use, isRedirect, finding }: JudgedUse): boolean =>
  use === "write" && isRedirect === true && finding.kind !== "allowed";

const isBeyondSandbox = ({ use, finding, real }: JudgedUse): boolean =>
  use === "write" &&
  (finding.kind === "protected" ||
    finding.kind === "asked" ||
    (finding.kind === "outside" && existsSync(/^\/tmp\/[^/]+/.exec(real)?.[0] ?? "/")));
