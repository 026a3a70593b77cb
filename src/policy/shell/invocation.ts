/** A command on its way through its wrappers, and the part that it ends as. */
import { basename } from "node:path";
import { type Arg, isKnown, literal, sliceArg, spell, valuesOf } from "./args.ts";
import { dependsOnProcess } from "./files.ts";
import type { Call, Effect } from "./programs/program.ts";
import type { Input } from "./redirects.ts";
import type { Shell, Walk } from "./shell.ts";
import { suggestRule } from "./suggestion.ts";
import { isHarmlessSetting } from "./variables.ts";

export interface Invocation {
  /** The program and its arguments. */
  words: Arg[];
  /** The assignments and wrappers before them that an allow rule must spell out. */
  prefix: Arg[];
  /** How it read with each wrapper still on. */
  aliases: string[];
  /** Of its redirects, expansions and wrappers. */
  effect: Effect;
  input: Input;
  shell: Shell;
  walk: Walk;
}

export function callOf({ words: [name, ...args], shell, walk, input }: Invocation): Call {
  // In lower case, since some file systems find `RM` too.
  const program = basename(name?.value ?? "").toLowerCase();
  return { ...walk.surroundings, program, args, cwd: shell.cwd, isLost: shell.isLost, isPiped: input === "pipe" };
}

/** A space in one word must not make it read as the next words of a rule. */
const keptWhole = (arg: Arg): Arg => (/\s/.test(arg.written) ? { ...arg, written: JSON.stringify(arg.written) } : arg);

/** `settings` are of the form `NAME=value`. */
export function withSettings(invocation: Invocation, settings: Arg[]): Invocation {
  if (settings.length === 0) return invocation;
  const { words, prefix, aliases, effect } = invocation;
  const kept = settings.filter((setting) => {
    const [name = ""] = setting.value.split("=", 1);
    return (
      !isHarmlessSetting(name, sliceArg(setting, name.length + 1)) && !(name === "IFS" && words[0]?.value === "read")
    );
  });
  return {
    ...invocation,
    prefix: [...prefix, ...kept.map(keptWhole)],
    aliases: [...aliases, spell([...settings, ...words])],
    effect: { ...effect, onlyReads: effect.onlyReads && kept.length === 0 },
  };
}

export function record(invocation: Invocation, ofProgram: Effect): void {
  const { words, prefix, effect, shell, walk } = invocation;
  const [name = literal(""), ...args] = words;
  const call = callOf(invocation);
  const whole = [...prefix, keptWhole(name), ...args];
  const text = spell(whole);
  const bare = [literal(call.program), ...args];
  const aliases = new Set([
    ...invocation.aliases,
    spell(words),
    spell(bare),
    valuesOf(bare).join(" "),
    ...(ofProgram.aliases ?? []),
  ]);
  aliases.delete(text);

  const own = ofProgram.paths ?? [];
  const arePathsSure = !(shell.isLost && own.length > 0) && !own.some(dependsOnProcess);
  const onlyReads = Boolean(effect.onlyReads && ofProgram.onlyReads) && arePathsSure && !shell.isAltered;
  const caution = effect.caution ?? ofProgram.caution;
  const needsOutside = Boolean(effect.needsOutside || ofProgram.needsOutside);
  const suggestion =
    onlyReads || !isKnown(name)
      ? undefined
      : suggestRule(whole, call, { isCautioned: caution !== undefined, isFed: invocation.input !== "none" });
  const paths = [...own, ...(effect.paths ?? [])];
  walk.findings.add({ text, aliases: [...aliases], onlyReads, paths, caution, needsOutside, suggestion });
}
