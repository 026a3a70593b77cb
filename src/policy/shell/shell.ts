/** What is known of a shell at one point of a line. Where the line branches, there are several that it may be. */
import type { ParsedScript } from "unbash";
import type { Surroundings } from "./analysis.ts";
import { isNumber, literal, type Value } from "./args.ts";
import { type Findings, TooComplex } from "./findings.ts";
import { isHarmlessSetting, steersCommands } from "./variables.ts";

const MOST_SHELLS = 8;
const MOST_VARIABLES = 200;

export const UNKNOWN: Value = { kind: "word", value: "" };
export const NUMBER: Value = { kind: "number", value: "" };

export class Shell {
  /** It went to a folder that cannot be known, so `cwd` is a guess. */
  isLost = false;
  /** Its options or variables were changed, so that a familiar command may not do what it seems to. */
  isAltered = false;
  pushedFolders: readonly string[] = [];

  private constructor(
    /** As `$PWD` has it, with links unresolved. */
    public cwd: string,
    private variables: Map<string, Value>,
  ) {}

  static start({ cwd, home }: Surroundings): Shell {
    return new Shell(cwd, new Map([["HOME", literal(home)]]));
  }

  /** One shell for each folder, which knows only what all those in that folder agree on. */
  static merge(...groups: Shell[][]): Shell[] {
    const shells = [...new Set(groups.flat())];
    if (shells.length < 2) return shells;
    const byPlace = Map.groupBy(shells, ({ cwd, isLost, pushedFolders }) => [cwd, isLost, ...pushedFolders].join("\0"));
    const common = (group: Shell[]): Shell => group.reduce((one, other) => one.#sharedWith(other));
    return byPlace.size > MOST_SHELLS ? [common(shells).lost()] : [...byPlace.values()].map(common);
  }

  fork(): Shell {
    return Object.assign(new Shell(this.cwd, this.variables), this);
  }

  lost(): Shell {
    return Object.assign(this.fork(), { isLost: true, pushedFolders: [] });
  }

  /** A new shell process, which is not told most variables. */
  child(): Shell {
    const variables = new Map([["HOME", this.get("HOME") ?? UNKNOWN]]);
    return Object.assign(this.fork(), { variables, pushedFolders: [] });
  }

  /** Undefined for what it may have from the environment. */
  get(name: string): Value | undefined {
    if (name === "PWD") return this.isLost ? UNKNOWN : literal(this.cwd);
    return this.variables.get(name);
  }

  /** Says whether that was harmless. */
  assign(name: string, value: Value): boolean {
    const isHarmless = !steersCommands(name) || isHarmlessSetting(name, value);
    this.isAltered ||= !isHarmless;
    this.#set(name, value);
    return isHarmless;
  }

  /** For a variable that may have been set, or not. */
  forget(name: string): void {
    if (this.variables.has(name)) this.#set(name, UNKNOWN);
  }

  forgetAll(): void {
    this.variables = this.child().variables;
  }

  movedTo(folder: string, isLost: boolean): Shell {
    const moved = Object.assign(this.fork(), { cwd: folder, isLost });
    moved.#set("OLDPWD", this.get("PWD") ?? UNKNOWN);
    return moved;
  }

  /** Forks share the map. */
  #set(name: string, { kind, value }: Value): void {
    if (this.variables.size > MOST_VARIABLES) throw new TooComplex();
    this.variables = new Map(this.variables).set(name, { kind, value: kind === "known" ? value : "" });
  }

  #sharedWith(other: Shell): Shell {
    const variables = new Map<string, Value>();
    for (const [name, mine] of this.variables) {
      const theirs = other.variables.get(name);
      if (!theirs) continue;
      if (mine.kind === theirs.kind && mine.value === theirs.value) variables.set(name, mine);
      else variables.set(name, isNumber(mine) && isNumber(theirs) ? NUMBER : UNKNOWN);
    }
    return Object.assign(this.fork(), { variables, isAltered: this.isAltered || other.isAltered });
  }
}

/** The shells that a command may leave behind, by how it ended. */
export interface Outcome {
  succeeded: Shell[];
  failed: Shell[];
}

export const either = (...shells: Shell[]): Outcome => ({ succeeded: shells, failed: shells });

/** What words and commands need of the walk through the line that they are in. */
export interface Walk {
  readonly findings: Findings;
  readonly surroundings: Surroundings;
  readonly functions: ReadonlySet<string>;
  walkSubstitution(script: ParsedScript | undefined, shell: Shell): void;
  walkText(text: string, shell: Shell): Outcome;
  /** An expansion may fail here. Bash then drops the rest of the line of text, and goes on with the next. */
  mayAbandonLine(shell: Shell): void;
  mayLeaveLoop(shell: Shell): void;
}
