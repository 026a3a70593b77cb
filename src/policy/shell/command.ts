/** One simple command: expands it, takes off its wrappers, and records what is left as a part. */
import { basename, dirname } from "node:path";
import type { Assignment, Command, CommandArgument } from "unbash";
import { type Arg, isKnown, literal, spell, wordSet } from "./args.ts";
import { runBuiltin } from "./builtins.ts";
import { Expander } from "./expander.ts";
import { STEP } from "./findings.ts";
import { callOf, type Invocation, record, withSettings } from "./invocation.ts";
import { parseFind } from "./programs/find.ts";
import { effectOf } from "./programs/index.ts";
import { followRedirects } from "./redirects.ts";
import { runScript } from "./scripts.ts";
import { either, type Outcome, type Shell, UNKNOWN, type Walk } from "./shell.ts";
import { steersCommands } from "./variables.ts";
import { unwrap } from "./wrappers.ts";

const SYSTEM_FOLDERS = wordSet("/bin /usr/bin");
const UNKNOWN_PROGRAM = "runs a command whose name is not written out";

export function runCommand(node: Command, entering: Shell, walk: Walk, isPiped: boolean): Outcome {
  walk.findings.spend(STEP * (1 + node.prefix.length + node.redirects.length));
  const shell = entering.fork();
  const expander = new Expander(shell, walk);
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => expandArgument(word, expander));
  const assignments = node.prefix.filter((each) => each.type === "Assignment");
  const settings = assignments.map((assignment) => assign(assignment, expander, words.length === 0));
  const { paths: redirected, input = isPiped ? "pipe" : "none" } = followRedirects(node.redirects, expander);
  const paths = [...expander.paths, ...redirected];

  let outcome = either(shell);
  if (words.length === 0) walk.findings.addSyntax(spell(settings), expander.isHarmless, paths);
  else {
    const effect = { onlyReads: expander.isHarmless, paths };
    outcome = invoke(withSettings({ words, prefix: [], aliases: [], effect, input, shell, walk }, settings));
  }
  // If a redirect fails, the command is not run.
  return node.redirects.length > 0 ? { ...outcome, failed: [...outcome.failed, entering] } : outcome;
}

function expandArgument(word: CommandArgument, expander: Expander): Arg[] {
  return word.type === "Word" ? expander.fields(word) : [asSetting(word, expandAssigned(word, expander))];
}

function asSetting({ name }: Assignment, { kind, value, written }: Arg): Arg {
  return { kind: kind === "known" ? kind : "word", value: `${name}=${value}`, written: `${name}=${written}` };
}

/** Arrays and appending are not followed. */
function expandAssigned({ value, index, append, text }: Assignment, expander: Expander): Arg {
  const unknown = { ...literal(text.slice(text.indexOf("=") + 1)), kind: UNKNOWN.kind };
  if (index) expander.number(index);
  if (value.type === "Word") {
    const expanded = expander.one(value);
    return index || append ? unknown : expanded;
  }
  for (const element of value.elements) {
    expander.fields(element);
    if (element.text.startsWith("[")) expander.walk.findings.addOpaque(text);
  }
  return unknown;
}

function assign(assignment: Assignment, expander: Expander, lasts: boolean): Arg {
  const { name, index, append } = assignment;
  const { shell } = expander;
  const value = expandAssigned(assignment, expander);
  const keepsInherited = (index || append) && !shell.get(name) && !steersCommands(name);
  if (!lasts || keepsInherited) shell.forget(name);
  else if (!shell.assign(name, value)) expander.isHarmless = false;
  return asSetting(assignment, value);
}

function invoke(invocation: Invocation): Outcome {
  const { words, shell, walk } = invocation;
  const [name = literal("")] = words;
  walk.findings.spend(words.length * 50);
  if (!isKnown(name) || name.isMatch) walk.findings.giveUp(UNKNOWN_PROGRAM);

  // A stranger with a familiar name is never taken for reading, but may well do the harm that the name suggests.
  const call = callOf(invocation);
  const isOnPath =
    name.value === call.program || (basename(name.value) === call.program && SYSTEM_FOLDERS.has(dirname(name.value)));
  const isGenuine = isKnown(name) && isOnPath && !walk.functions.has(name.value);
  const current = isGenuine ? invocation : { ...invocation, effect: { ...invocation.effect, onlyReads: false } };

  const inner = unwrap(current, isGenuine);
  if (inner) {
    const outcome = invoke(inner);
    return isGenuine && /^(command|builtin)$/.test(name.value) ? outcome : either(shell);
  }
  const outcome = runScript(current) ?? (isGenuine && name.value === call.program ? runBuiltin(current) : undefined);
  if (outcome) return outcome;

  record(current, effectOf(call));
  for (const { words, isElsewhere } of call.program === "find" ? parseFind(call).commands : []) {
    invoke({ ...current, words, aliases: [], shell: isElsewhere ? shell.lost() : shell.fork() });
  }
  return either(shell);
}
