/** Follows a script down every branch, carrying along the shells that each command may run in. */
import {
  type AndOr,
  type ArithmeticFor,
  type Case,
  type CompoundList,
  type For,
  type If,
  type ParsedScript,
  type Pipeline,
  type PipelineNode,
  parse,
  type Select,
  type Statement,
} from "unbash";
import type { Surroundings } from "./analysis.ts";
import { type Arg, isKnown, isNumber, type Value } from "./args.ts";
import { MAY_BE_ARITHMETIC } from "./arithmetic.ts";
import { runCommand } from "./command.ts";
import { expandCondition } from "./conditions.ts";
import { Expander } from "./expander.ts";
import { type Findings, STEP, TooComplex } from "./findings.ts";
import { followRedirects } from "./redirects.ts";
import { either, NUMBER, type Outcome, Shell, UNKNOWN, type Walk } from "./shell.ts";
import { isName } from "./variables.ts";

const MOST_NESTING = 16;
/** A loop over more values than this is taken for one over unknown values. */
const MOST_UNROLLED = 200;
const MOST_ROUNDS = 4;
const OPENINGS_PER_PASS = 100;

type Node = PipelineNode | AndOr | CompoundList | Statement;

const NEVER = either();
const after = ({ succeeded, failed }: Outcome): Shell[] => Shell.merge(succeeded, failed);

function combine(outcomes: Outcome[]): Outcome {
  return {
    succeeded: Shell.merge(...outcomes.map((each) => each.succeeded)),
    failed: Shell.merge(...outcomes.map((each) => each.failed)),
  };
}

export class Walker implements Walk {
  readonly functions = new Set<string>();
  /** The text of each script that the walk is in, the innermost last. */
  readonly #sources: string[] = [];
  #abandoned: Shell[] = [];
  #leftLoop: Shell[] = [];
  #loops = 0;

  constructor(
    readonly findings: Findings,
    readonly surroundings: Surroundings,
  ) {}

  walkText(text: string, shell: Shell): Outcome {
    // The parser may search to the end of the text for the close of each expansion.
    this.findings.spend(text.length * (1 + (text.match(/\$[({[]|[<>]\(|<</g)?.length ?? 0) / OPENINGS_PER_PASS));
    if (/[\0-\x02\x7f]/.test(text)) this.findings.giveUp("holds control characters that bash treats in its own way");
    return this.#script(parse(text), text, shell);
  }

  walkSubstitution(script: ParsedScript | undefined, shell: Shell): void {
    if (!script) throw new TooComplex();
    this.#inSubshell(() => this.#script(script, script.source ?? this.#source, shell.fork()));
  }

  mayAbandonLine(shell: Shell): void {
    this.#abandoned = Shell.merge(this.#abandoned, [shell.fork()]);
  }

  mayLeaveLoop(shell: Shell): void {
    this.#leftLoop = Shell.merge(this.#leftLoop, [shell]);
  }

  get #source(): string {
    return this.#sources.at(-1) ?? "";
  }

  #script({ commands, errors }: ParsedScript, source: string, shell: Shell): Outcome {
    if (this.#sources.push(source) > MOST_NESTING) throw new TooComplex();
    if (errors?.[0]) this.findings.giveUp(`could not be parsed: ${errors[0].message}`);
    const abandonedBefore = this.#abandoned;
    this.#abandoned = [];
    let outcome = either(shell);
    for (const statement of commands) {
      outcome = combine([this.#reach(statement, after(outcome), [shell]), either(...this.#abandoned)]);
      if (source[statement.end] === "\n") this.#abandoned = [];
    }
    this.#abandoned = abandonedBefore;
    this.#sources.pop();
    return outcome;
  }

  /** What seems out of reach is judged all the same, as if it ran in the `nearest` shells. */
  #reach(node: Node, shells: Shell[], nearest: Shell[]): Outcome {
    if (shells.length > 0) return this.#walk(node, shells);
    this.#inSubshell(() => this.#walk(node, nearest));
    return NEVER;
  }

  #inSubshell(walk: () => void): void {
    const [abandoned, leftLoop] = [this.#abandoned, this.#leftLoop];
    walk();
    [this.#abandoned, this.#leftLoop] = [abandoned, leftLoop];
  }

  #walk(node: Node, shells: Shell[], isPiped = false): Outcome {
    this.findings.spend(STEP / 10);
    switch (node.type) {
      case "Command":
        return combine(shells.map((shell) => runCommand(node, shell, this, isPiped)));
      case "Statement":
        return node.background ? this.#apart([node.command], shells) : this.#walk(node.command, shells);
      case "CompoundList":
        return node.commands.reduce((outcome, next) => this.#reach(next, after(outcome), shells), either(...shells));
      case "AndOr":
        return this.#andOr(node, shells);
      case "Pipeline":
        return this.#pipeline(node, shells);
      case "BraceGroup":
        return this.#walk(node.body, shells);
      case "Subshell":
        if (MAY_BE_ARITHMETIC.test(this.#textOf(node))) this.findings.giveUp("has brackets that could not be parsed");
        return this.#apart([node.body], shells);
      case "Redirected": {
        const text = this.#source.slice(node.command.end, node.end).trim();
        const opened = this.#expand(text, shells, (expander) =>
          expander.paths.push(...followRedirects(node.redirects, expander).paths),
        );
        return combine([this.#walk(node.command, opened), { succeeded: [], failed: opened }]);
      }
      case "If":
        return this.#if(node, shells);
      case "Case":
        return this.#case(node, shells);
      case "For":
      case "Select":
        return this.#loop(() => shells.flatMap((shell) => this.#for(node, shell)));
      case "ArithmeticFor":
        return this.#loop(() => this.#countingFor(node, shells));
      case "While":
        return this.#loop(() =>
          this.#repeat(shells, (entering) => {
            const { succeeded, failed } = this.#walk(node.clause, entering);
            const [goesOn, stops] = node.kind === "while" ? [succeeded, failed] : [failed, succeeded];
            return Shell.merge(stops, after(this.#reach(node.body, goesOn, entering)));
          }),
        );
      case "TestCommand":
        return either(
          ...this.#expand(this.#textOf(node), shells, (expander) => expandCondition(node.expression, expander)),
        );
      case "ArithmeticCommand":
        return either(
          ...this.#expand(this.#textOf(node), shells, (expander) => expander.arithmeticCommand(node.body, node)),
        );
      case "Function":
        // Its body is judged here, as if it might run at once.
        this.functions.add(node.name.value);
        this.findings.addOpaque(`${node.name.value}()`);
        return either(...Shell.merge(shells, after(this.#walk(node.body, shells))));
      case "Coproc":
        this.findings.addOpaque("coproc");
        if (node.name) this.findings.giveUp("starts a named coprocess");
        return this.#apart([node.body], shells);
    }
  }

  #textOf({ pos, end }: { pos: number; end: number }): string {
    return this.#source.slice(pos, end);
  }

  /** For words that belong to no command. */
  #expand(text: string, shells: Shell[], expand: (expander: Expander) => void): Shell[] {
    return shells.map((shell) => {
      this.findings.spend(STEP + text.length);
      const expander = new Expander(shell.fork(), this);
      expand(expander);
      this.findings.addSyntax(text, expander.isHarmless, expander.paths);
      return expander.shell;
    });
  }

  /** Each runs in a subshell, with the output of the one before. */
  #apart(nodes: readonly Node[], shells: Shell[]): Outcome {
    for (const [at, node] of nodes.entries()) this.#inSubshell(() => this.#walk(node, shells, at > 0));
    return either(...shells);
  }

  #pipeline({ commands, prefixes }: Pipeline, shells: Shell[]): Outcome {
    const outcome =
      commands.length === 1 && commands[0] ? this.#walk(commands[0], shells) : this.#apart(commands, shells);
    return prefixes.some(({ type }) => type === "Negation") ? either(...after(outcome)) : outcome;
  }

  #andOr({ commands, operators }: AndOr, shells: Shell[]): Outcome {
    return commands.reduce(
      ({ succeeded, failed }: Outcome, command, at) =>
        operators[at - 1] === "||"
          ? combine([this.#reach(command, failed, shells), { succeeded, failed: [] }])
          : combine([this.#reach(command, succeeded, shells), { succeeded: [], failed }]),
      { succeeded: shells, failed: [] },
    );
  }

  #if(node: If, shells: Shell[]): Outcome {
    const outcomes: Outcome[] = [];
    let remaining = shells;
    for (const branch of [node, ...node.elif]) {
      const { succeeded, failed } = this.#reach(branch.clause, remaining, shells);
      outcomes.push(this.#reach(branch.then, succeeded, shells));
      remaining = failed;
    }
    return combine([...outcomes, node.else ? this.#reach(node.else, remaining, shells) : either(...remaining)]);
  }

  /** A branch can fall through to the next, so each starts from all that came before. */
  #case({ word, items }: Case, shells: Shell[]): Outcome {
    let reached = this.#expand(`case ${word.text}`, shells, (expander) => expander.one(word));
    for (const { pattern, body } of items) {
      for (const each of pattern)
        reached = Shell.merge(
          reached,
          this.#expand(`${each.text})`, reached, (expander) => expander.one(each)),
        );
      reached = Shell.merge(reached, after(this.#walk(body, reached)));
    }
    return either(...reached);
  }

  #for({ type, name, wordlist, body }: For | Select, entering: Shell): Shell[] {
    const text = `for ${name.text} in ${wordlist?.map((word) => word.text).join(" ") ?? "$@"}`;
    let values: Arg[] = [];
    const shells = this.#expand(text, [entering], (expander) => {
      values = wordlist?.flatMap((word) => expander.fields(word)) ?? [];
    });
    const round = (value: Value, before: Shell[]): Shell[] => {
      const assigned = before.map((shell) => shell.fork());
      const areHarmless = assigned.map((shell) => shell.assign(name.text, value));
      if (areHarmless.includes(false) || !isName(name.text) || type === "Select") this.findings.addOpaque(text);
      return Shell.merge(after(this.#reach(body, assigned, shells)), this.#leftLoop);
    };
    if (values.length === 0 || values.length > MOST_UNROLLED || !values.every(isKnown)) {
      return this.#repeat(shells, (before) =>
        round(values.length > 0 && values.every(isNumber) ? NUMBER : UNKNOWN, before),
      );
    }
    // A pattern's matches may come in any order.
    if (values.some(({ isMatch }) => isMatch))
      return this.#repeat(shells, (before) => values.flatMap((value) => round(value, before)));
    return values.reduce((before, value) => round(value, before), shells);
  }

  #countingFor(node: ArithmeticFor, shells: Shell[]): Shell[] {
    const head = this.#source.slice(node.pos, node.body.pos);
    const clauses = /^for\s*\(\(([^;]*);([^;]*);([^;]*)\)\)[\s;]*(?:do|\{)\s*$/.exec(head) ?? [head, head, head, head];
    const evaluate = (at: number, before: Shell[]): Shell[] =>
      this.#expand(head, before, (expander) =>
        expander.arithmeticCommand(clauses[at + 1] ?? "", [node.initialize, node.test, node.update][at]),
      );
    return this.#repeat(evaluate(0, shells), (before) => {
      const tested = evaluate(1, before);
      return Shell.merge(tested, evaluate(2, Shell.merge(after(this.#walk(node.body, tested)), this.#leftLoop)));
    });
  }

  /** Goes round until nothing new can come of it, or else once more with nothing known. */
  #repeat(entering: Shell[], round: (shells: Shell[]) => Shell[]): Shell[] {
    let shells = entering;
    for (let rounds = 0; rounds < MOST_ROUNDS; rounds++) {
      const next = Shell.merge(shells, round(shells), this.#leftLoop);
      if (Bun.deepEquals(next, shells)) return shells;
      shells = next;
    }
    const lost = shells.map((shell) => shell.lost());
    for (const shell of lost) shell.forgetAll();
    return Shell.merge(lost, round(lost));
  }

  #loop(walk: () => Shell[]): Outcome {
    const outer = this.#leftLoop;
    this.#leftLoop = [];
    this.#loops++;
    const shells = Shell.merge(walk(), this.#leftLoop);
    // `break 2` leaves the loop around this one, too.
    this.#leftLoop = --this.#loops > 0 ? Shell.merge(outer, this.#leftLoop) : [];
    return either(...shells);
  }
}
