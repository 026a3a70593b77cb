/** Bash evaluates a variable's text as arithmetic, and runs any command in a subscript there. Only numbers are safe. */
import { isNumber } from "./args.ts";
import { NUMBER, type Shell } from "./shell.ts";
import { inheritedKind } from "./variables.ts";

const OPERAND = /\$\{(\w+)\}|\$([A-Za-z_]\w*|[?$#])|([A-Za-z_]\w*)|0x[\da-f]+|\d+/g;
const OPERATORS = /^[\s0+*/%<>=!&|^~?:,()-]*$/;
const ASSIGNS = /\+\+|--|<<=|>>=|(?<![<>=!])=(?!=)/;

/** The parser may take it for one subshell in another, where bash does not. */
export const MAY_BE_ARITHMETIC = /^\$?(\\\n)*\((\\\n)*\(/;

/** The counter that it starts, as `i = 0` does, which cannot fail. */
export const startedCounter = (expression: string): string | undefined =>
  /^\s*([A-Za-z_]\w*)\s*=\s*(0|[1-9]\d*)\s*$/.exec(expression)?.[1];

/** Says whether it is sure to do no more than count, and notes the variables that it sets. */
export function evaluateArithmetic(expression: string, shell: Shell): boolean {
  const holdsNumber = (name: string): boolean =>
    isNumber(shell.get(name) ?? { kind: inheritedKind(name) ?? "word", value: "" });
  const operands = [...expression.matchAll(OPERAND)];
  const names = operands.flatMap(([, braced, plain, bare]) => braced ?? plain ?? bare ?? []);
  const skeleton = expression.replace(OPERAND, "0");
  // Two operands that touch make one new name.
  const onlyCounts = OPERATORS.test(skeleton) && !skeleton.includes("00") && names.every(holdsNumber);
  if (!ASSIGNS.test(skeleton)) return onlyCounts;

  const targets = operands.flatMap(([, , , bare]) => bare ?? []);
  if (onlyCounts) return targets.every((name) => shell.assign(name, NUMBER));
  shell.forgetAll();
  return false;
}
