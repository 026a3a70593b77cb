/** A word once the shell has expanded it. */

export interface Value {
  /** What is not `known` is at least known to be a `number`, or one `word`, or else may be any number of `words`. */
  kind: "known" | "number" | "word" | "words";
  /** What is not known stands in it as it was written. */
  value: string;
}

export interface Arg extends Value {
  /** Before `~` and patterns were expanded. */
  written: string;
  /** A pattern gave it, in an order that depends on the locale. */
  isMatch?: boolean;
  /** For find's `{}`: it is anything under these paths. */
  foundUnder?: string[];
}

export const literal = (value: string): Arg => ({ kind: "known", value, written: value });

export const isKnown = ({ kind }: Value): boolean => kind === "known";

export const isNumber = ({ kind, value }: Value): boolean =>
  kind === "number" || (kind === "known" && /^-?\d+$/.test(value));

export const valuesOf = (args: Arg[]): string[] => args.map(({ value }) => value);

/** The end of an argument, such as the value in `--file=a`. */
export const sliceArg = ({ kind, value }: Arg, start: number): Arg => ({ ...literal(value.slice(start)), kind });

/** With each pattern in place of its matches. */
export function spell(args: Arg[]): string {
  const isLaterMatch = (arg: Arg, previous?: Arg): boolean =>
    Boolean(arg.isMatch && previous?.isMatch && previous.written === arg.written);
  return args.flatMap((arg, at) => (isLaterMatch(arg, args[at - 1]) ? [] : arg.written)).join(" ");
}

export const wordSet = (words: string): Set<string> => new Set(words.trim().split(/\s+/));
