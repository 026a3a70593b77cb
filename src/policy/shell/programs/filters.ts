/** The programs that take a script. They only read if the script can be seen to do no more. */
import { type Arg, valuesOf } from "../args.ts";
import { usesOf } from "../files.ts";
import { flags, parseLeadingOptions, parseOptions } from "./options.ts";
import { type Reader, reads } from "./program.ts";

const LONGEST_SCRIPT = 2000;

const SED = flags("-nErsuz -e= --quiet --silent --regexp-extended --null-data --expression=");
const AWK = flags("-Fv=");
const JQ =
  flags(`-aCcejMnRrSs --raw-output --raw-input --join-output --compact-output --null-input --slurp --sort-keys --exit-status
  --tab --indent= --arg== --argjson==`);

const BRACKETS = String.raw`\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:[a-z]+:\]|\[(?![:.=])|[^\[\]\n])*\]`;
const REGEX_ATOM = String.raw`(?:\\[^\nc]|${BRACKETS}|[^\\\[\n])`;
const LINE = String.raw`(?:\d+(?:~\d+)?|\$|/(?:(?!/)${REGEX_ATOM})*/I?)`;
const ADDRESS = String.raw`(?:${LINE}(?:, *(?:${LINE}|\+\d+))? *)?(?:! *)?`;
const SUBSTITUTION = String.raw`s([/|#,:@%!])(?:(?!\1)${REGEX_ATOM})*\1(?:\\[^\n]|(?!\1)[^\\\n])*\1[gpiI\d]*`;
/** Not among them: e, r, R, w and W, nor any command that takes text or a label. */
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*${ADDRESS}(?:\{|(?:[pPdDqQnNgGhHxl=}]|${SUBSTITUTION}) *(?=[;\n}]|$))`,
  "gy",
);

/** A `>` or `|` can redirect only in a print statement, or into getline. */
const AWK_DOES_MORE = /system|getline|extension|ENVIRON|ARG[CV]|SYMTAB|PROCINFO|@|\\\r?\n|print.*(\||>(?!=))/s;
const JQ_DOES_MORE = /(?<![.\w])(env|import|include|modulemeta)\b|\bENV\b/;

const isPlain = (script: Arg | undefined): script is Arg =>
  script !== undefined && !script.isMatch && script.value.length <= LONGEST_SCRIPT;

export const readSed: Reader = ({ args, cwd }) => {
  const options = parseOptions(args, SED);
  if (!options) return undefined;
  const given = options.valuesOf("-e", "--expression");
  // BSD's sed would take an operand before `-e` for the script.
  if (given.length > 0 && parseLeadingOptions(args, SED)?.operands.length !== options.operands.length) return undefined;
  const scripts = given.length > 0 ? given : [options.operands[0]];
  const onlyPrints = scripts.every(
    (script) => isPlain(script) && /^[\s;]*$/.test(script.value.replace(SED_COMMAND, "")),
  );
  return onlyPrints ? reads(usesOf(options.operands.slice(given.length > 0 ? 0 : 1), "content", cwd)) : undefined;
};

export const readAwk: Reader = ({ args, cwd }) => {
  const options = parseLeadingOptions(args, AWK);
  const [script, ...files] = options?.operands ?? [];
  if (!options || !isPlain(script) || valuesOf(files).some((file) => /^-./.test(file))) return undefined;
  const doesMore = [script, ...options.valuesOf("-v")].some(
    ({ value }) => value.length > LONGEST_SCRIPT || AWK_DOES_MORE.test(value),
  );
  return doesMore ? undefined : reads(usesOf(files, "content", cwd));
};

export const readJq: Reader = ({ args, cwd }) => {
  const [filter, ...files] = parseOptions(args, JQ)?.operands ?? [];
  return isPlain(filter) && !JQ_DOES_MORE.test(filter.value) ? reads(usesOf(files, "content", cwd)) : undefined;
};
