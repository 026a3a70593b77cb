/** Parses arguments against a list of flags. One that is not listed, or is cut short, fails the parse. */
import { type Arg, isKnown, sliceArg } from "../args.ts";

/** Nothing, a value only if it is attached, one value, or two. */
type Takes = "" | "?" | "=" | "==";

export type Flags = ReadonlyMap<string, Takes>;

/** As in `-abc -nm= --all --color? --lines= --arg==`, where each letter is a flag. `-#` stands for any `-5`. */
export function flags(list: string): Flags {
  const entries = [...list.matchAll(/(--?)([\w#@-]+)(==|=|\?|)/g)].flatMap(([, dashes, name = "", takes]) =>
    (dashes === "-" ? [...name] : [name]).map((each): [string, Takes] => [dashes + each, takes as Takes]),
  );
  return new Map(entries);
}

export class Options {
  readonly operands: Arg[] = [];
  /** How many operands came before `--`. */
  separator?: number;
  readonly #given = new Map<string, Arg[]>();

  add(name: string, values: Arg[]): void {
    this.#given.set(name, [...this.valuesOf(name), ...values]);
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.#given.has(name));
  }

  valuesOf(...names: string[]): Arg[] {
    return names.flatMap((name) => this.#given.get(name) ?? []);
  }
}

/** Flags may stand anywhere before `--`. */
export const parseOptions = (args: Arg[], known: Flags): Options | undefined => parse(args, known, false);

/** Flags end at the first operand. */
export const parseLeadingOptions = (args: Arg[], known: Flags): Options | undefined => parse(args, known, true);

function parse(args: Arg[], known: Flags, endsAtOperand: boolean): Options | undefined {
  const options = new Options();
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg; arg = rest.pop()) {
    if (arg.value === "--" && isKnown(arg)) options.separator = options.operands.length;
    else if (!/^-./s.test(arg.value)) options.operands.push(arg);
    else if (!isKnown(arg) || !takeFlags(arg, rest, known, options)) return undefined;
    if (options.separator !== undefined || (endsAtOperand && options.operands.length > 0)) break;
  }
  options.operands.push(...rest.reverse());
  return options;
}

/** `rest` has the next argument last. */
function takeFlags(arg: Arg, rest: Arg[], known: Flags, options: Options): boolean {
  const take = (name: string, attached: Arg[]): boolean => {
    const takes = known.get(name);
    if (takes === undefined || (takes === "" && attached.length > 0)) return false;
    const wanted = takes === "?" ? 0 : takes.length - attached.length;
    const following = rest.splice(Math.max(rest.length - wanted, 0)).reverse();
    options.add(name, [...attached, ...following]);
    // Were another version of the program to take no value here, it would see a flag.
    return following.every(
      ({ kind, value, isMatch }) => kind !== "words" && !isMatch && (name === "-e" || !/^-[-a-z]/i.test(value)),
    );
  };

  const { value } = arg;
  if (/^-\d+$/.test(value) && known.has("-#")) return true;
  if (value.startsWith("--")) {
    const equals = value.indexOf("=");
    return equals < 0 ? take(value, []) : take(value.slice(0, equals), [sliceArg(arg, equals + 1)]);
  }
  for (let at = 1; at < value.length; at++) {
    const name = `-${value[at]}`;
    if (known.get(name) !== "") return take(name, at + 1 < value.length ? [sliceArg(arg, at + 1)] : []);
    options.add(name, []);
  }
  return true;
}
