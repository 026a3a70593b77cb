/** The two ways to test something: `[[ ]]`, which is syntax, and `test` or `[ ]`, which is a command. */
import { forEachChild, type SyntaxNode, type Word } from "unbash";
import { type Arg, isKnown, valuesOf } from "./args.ts";
import type { Expander } from "./expander.ts";
import { usesOf } from "./files.ts";
import { type Call, type Effect, reads } from "./programs/program.ts";

const OF_A_FILE = /^-[abcdefghkprsuwxGLNOS]$/;
const OF_TWO_FILES = /^-(nt|ot|ef)$/;
const OF_NUMBERS = /^-(eq|ne|lt|le|gt|ge)$/;
/** These take a variable's name, and evaluate any subscript in it. */
const OF_A_VARIABLE = /^-[vR]$/;

export function expandCondition(node: SyntaxNode, expander: Expander): void {
  const lookAt = (word: Word): void => {
    const file = expander.one(word);
    if (!isKnown(file) || expander.shell.isLost) expander.isHarmless = false;
    expander.paths.push(...usesOf([file], "names", expander.shell.cwd));
  };
  const operator = node.type === "TestUnary" || node.type === "TestBinary" ? node.operator : "";
  if (OF_A_VARIABLE.test(operator)) expander.isHarmless = false;
  forEachChild(node, (child) => {
    if (child.type !== "Word") expandCondition(child, expander);
    else if (OF_NUMBERS.test(operator)) expander.number(child);
    else if (OF_A_FILE.test(operator) || OF_TWO_FILES.test(operator)) lookAt(child);
    else expander.one(child);
  });
}

export function readTest({ program, args, cwd }: Call): Effect | undefined {
  const operands = program === "[" ? args.slice(0, -1) : args;
  if (!args.every(isKnown))
    return comparesWords(operands) && args.every(({ kind }) => kind !== "words") ? reads([]) : undefined;
  const words = valuesOf(operands);
  if (words.some((word) => OF_A_VARIABLE.test(word))) return undefined;
  const isFile = (_: Arg, at: number): boolean =>
    OF_A_FILE.test(words[at - 1] ?? "") || [words[at - 1], words[at + 1]].some((word = "") => OF_TWO_FILES.test(word));
  return reads(usesOf(operands.filter(isFile), "names", cwd));
}

/** In these shapes, no unknown word can be taken for an operator. */
function comparesWords(operands: Arg[]): boolean {
  const shape = operands.map((arg) => (isKnown(arg) ? arg.value : "_"));
  if (shape.length === 3) return /^(==?|!=)$/.test(shape[1] ?? "") || OF_NUMBERS.test(shape[1] ?? "");
  return shape.length === 1 || (shape.length === 2 && /^-[nz]$/.test(shape[0] ?? ""));
}
