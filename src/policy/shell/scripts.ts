/** Commands that run text as a script: shells, `eval`, `trap` and `watch`. */
import { type Arg, isKnown, valuesOf, wordSet } from "./args.ts";
import { callOf, type Invocation, record } from "./invocation.ts";
import { flags, parseLeadingOptions } from "./programs/options.ts";
import { either, type Outcome, type Shell } from "./shell.ts";

const SHELLS = wordSet("bash sh dash ash zsh ksh fish");
const SHELL_FLAGS = flags("-celnsuvx -o= --login --noprofile --norc --version");
const WATCH_FLAGS = flags("-bcdegtx -n= --interval= --color --differences? --no-title");
/** A plain `sh` may read these quite differently: to it, `[[ a > b ]]` writes a file. */
const ONLY_BASH = /\$['"[]|\[\[|\(\(|&>|\|&|[<>]\(|<<<|\+=|\{[^\s{]*(,|\.\.)|\[\^|\b(time|pushd|popd)\b/;
const STREAM = /^(-|\/dev\/(stdin|fd\/\d+))$/;
const UNKNOWN_SCRIPT = "runs text that is not written out as a script";

/** Undefined for any other command, and for a shell that runs a file. */
export function runScript(invocation: Invocation): Outcome | undefined {
  const { program, args } = callOf(invocation);
  const { shell, walk } = invocation;
  if (SHELLS.has(program)) return runShell(invocation, program, args);
  if (program === "eval") {
    record(invocation, { onlyReads: true });
    return walkWords(invocation, args[0]?.value === "--" ? args.slice(1) : args, shell.fork());
  }
  if (program === "trap" || program === "watch") {
    const operands = parseLeadingOptions(args, WATCH_FLAGS)?.operands ?? [];
    record(invocation, {});
    walkWords(invocation, program === "trap" ? operands.slice(0, 1) : operands, shell.fork());
    return either(shell);
  }
  if (/^(source|\.)$/.test(program) && STREAM.test(args[0]?.value ?? "")) walk.findings.giveUp(UNKNOWN_SCRIPT);
  if (program === "alias" && args.length > 0)
    walk.findings.giveUp("defines an alias, which can make a name mean anything");
  return undefined;
}

function runShell(invocation: Invocation, program: string, args: Arg[]): Outcome | undefined {
  const { shell, walk, input } = invocation;
  const options = args.some(({ value }) => /^\+\w+$/.test(value)) ? undefined : parseLeadingOptions(args, SHELL_FLAGS);
  if (!options) walk.findings.giveUp(`gives ${program} options that hide what it runs`);
  if (!options || options.has("--version")) return undefined;
  const [first] = options.operands;
  if (options.has("-c")) {
    const isBash = program === "bash" || (/^(da)?sh$/.test(program) && !ONLY_BASH.test(first?.value ?? ""));
    const hasUsualOptions = valuesOf(options.valuesOf("-o")).every((name) => /^(pipefail|errexit|nounset)$/.test(name));
    record(invocation, { onlyReads: isBash && hasUsualOptions && !/^[+-]$/.test(first?.value ?? "") });
    walkWords(invocation, options.operands.slice(0, 1), shell.child());
    return either(shell);
  }
  if (first && !options.has("-s") && !STREAM.test(first.value)) return undefined;

  // A script on the input never only reads: a command in it can swallow part of the text, and so change the rest.
  record(invocation, {});
  if (typeof input === "string" || /^\/dev\/fd\/[^0]/.test(first?.value ?? "")) walk.findings.giveUp(UNKNOWN_SCRIPT);
  else walkWords(invocation, [input], shell.child());
  return either(shell);
}

/** What is written of an unknown script is walked all the same, for the deny rules. */
function walkWords({ walk, prefix }: Invocation, words: Arg[], shell: Shell): Outcome {
  if (!words.every((word) => isKnown(word) && !word.isMatch)) walk.findings.giveUp(UNKNOWN_SCRIPT);
  shell.isAltered ||= prefix.length > 0;
  return walk.walkText(valuesOf(words).join(" "), shell);
}
