/** A command line with each of its paths and parts looked up in the rules. */
import { existsSync } from "node:fs";
import { realPath } from "../core/paths.ts";
import type { Finding, PathJudge } from "./path-judge.ts";
import type { ReadyRule, RuleSet } from "./rule-set.ts";
import { namesCommand } from "./rules.ts";
import type { CommandPart, PathUse, Surroundings } from "./shell/analysis.ts";
import { analyzeCommand } from "./shell/analyze.ts";

export interface JudgedUse extends PathUse {
  real: string;
  finding: Finding;
}

export interface JudgedPart extends CommandPart {
  uses: JudgedUse[];
  allowedBy?: ReadyRule;
}

export interface Line {
  parts: JudgedPart[];
  uses: JudgedUse[];
  unclear?: string;
  onlyReads: boolean;
}

export function readLine(command: string, surroundings: Surroundings, rules: RuleSet, paths: PathJudge): Line {
  const { parts: analysed, unclear } = analyzeCommand(command, surroundings);
  const parts = analysed.map((part): JudgedPart => {
    const uses = part.paths.map((use) => {
      const real = targetOf(use.path);
      const how = use.use === "write" ? "write" : use.use === "names" ? "list" : "read";
      return { ...use, real, finding: paths.judge(how, [real, use.path]) };
    });
    const allowing = rules.forCommand("allow", "bash", [part.text]);
    return { ...part, uses, allowedBy: allowing.find((rule) => !part.caution || namesCommand(rule.specifier)) };
  });
  const uses = parts.flatMap((part) => part.uses);
  const onlyReads = !unclear && parts.every((part) => part.onlyReads) && !uses.some(({ use }) => use === "write");
  return { parts, uses, unclear, onlyReads };
}

/** A link that goes in a circle leads nowhere, and so stands for itself. */
export function targetOf(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

export const isTree = ({ use }: PathUse): boolean => use === "tree" || use === "linked-tree";

/** A redirect is a write of its own, which a rule for the program does not cover. */
export const isUnallowedRedirect = ({ use, isRedirect, finding }: JudgedUse): boolean =>
  use === "write" && isRedirect === true && finding.kind !== "allowed";

/** The sandbox has a /tmp of its own, so what the host's lacks is the sandbox's. */
export function isSandboxScratch(path: string): boolean {
  const [top] = /^\/tmp\/[^/]+/.exec(path) ?? [];
  return top !== undefined && !existsSync(top);
}
