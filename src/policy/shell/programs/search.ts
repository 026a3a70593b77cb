/** The programs that take a pattern, and then the places to look in. */
import { type Arg, literal } from "../args.ts";
import { usesOf } from "../files.ts";
import { flags, type Options, parseOptions } from "./options.ts";
import { type Reader, reads } from "./program.ts";

const COMMON = `-abcFHiIlnoPqsvwx -ABCem= --regexp= --fixed-strings --ignore-case --invert-match --word-regexp --line-regexp --count
  --files-with-matches --files-without-match --only-matching --quiet --no-messages --line-number --with-filename --no-filename
  --byte-offset --text --null --line-buffered --max-count= --after-context= --before-context=`;

const GREP = flags(`${COMMON} -# -EGhLrRTUzZ -f= --file= --extended-regexp --basic-regexp --perl-regexp --recursive
  --dereference-recursive --color? --colour? --include= --exclude= --exclude-dir= --binary-files=`);

const RIPGREP =
  flags(`${COMMON} -0LNpSuU -dgjMrtT= --context= --color= --glob= --iglob= --type= --type-not= --type-add= --type-list
  --files --follow --hidden --no-ignore --no-ignore-vcs --no-config --smart-case --case-sensitive --multiline --multiline-dotall
  --pcre2 --heading --no-heading --no-line-number --column --vimgrep --json --pretty --stats --trim --passthru --count-matches
  --replace= --sort= --sortr= --max-depth= --max-columns= --max-columns-preview --max-filesize= --threads=`);

const FD =
  flags(`-01aFgHiIpsu -deEStc= --hidden --no-ignore --unrestricted --glob --fixed-strings --full-path --absolute-path
  --ignore-case --case-sensitive --print0 --type= --extension= --exclude= --max-depth= --min-depth= --max-results= --size=
  --changed-within= --changed-before= --color=`);

const HERE = [literal(".")];

/** Undefined where the shell's order of matches decides which is the pattern. */
function places(options: Options, hasPattern: boolean): Arg[] | undefined {
  if (hasPattern) return options.operands;
  return options.operands[0]?.isMatch ? undefined : options.operands.slice(1);
}

export const readGrep: Reader = ({ args, cwd }) => {
  const options = parseOptions(args, GREP);
  const files = options && places(options, options.has("-e", "--regexp", "-f", "--file"));
  if (!options || !files) return undefined;
  const use = options.has("-R", "--dereference-recursive")
    ? "linked-tree"
    : options.has("-r", "--recursive")
      ? "tree"
      : "content";
  const searched = files.length === 0 && use !== "content" ? HERE : files;
  return reads([...usesOf(searched, use, cwd), ...usesOf(options.valuesOf("-f", "--file"), "content", cwd)]);
};

export const readRipgrep: Reader = ({ args, cwd, isPiped }) => {
  const options = parseOptions(args, RIPGREP);
  const files = options && places(options, options.has("-e", "--regexp", "--files"));
  if (!options || !files) return undefined;
  const onlyLists = options.has("--files", "--type-list");
  const searched = files.length === 0 && (onlyLists || !isPiped) ? HERE : files;
  return reads(usesOf(searched, options.has("-L", "--follow") ? "linked-tree" : onlyLists ? "names" : "tree", cwd));
};

export const readFd: Reader = ({ args, cwd }) => {
  const options = parseOptions(args, FD);
  const folders = options && places(options, false);
  return folders && reads(usesOf(folders.length > 0 ? folders : HERE, "names", cwd));
};
