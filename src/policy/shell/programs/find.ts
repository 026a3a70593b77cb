/** find, whose expression can delete, write and run other commands. */
import type { PathUse } from "../analysis.ts";
import { type Arg, isKnown, literal, wordSet } from "../args.ts";
import { usesOf } from "../files.ts";
import type { Call, Effect } from "./program.ts";
import { wideDeletion } from "./writers.ts";

const ALONE =
  wordSet(`( ) ! , -not -a -and -o -or -print -print0 -ls -prune -quit -depth -empty -true -false -readable -writable
  -executable -xdev -mount -daystart -nouser -nogroup`);
const WITH_VALUE =
  wordSet(`-name -iname -path -ipath -wholename -regex -iregex -regextype -lname -type -xtype -maxdepth -mindepth -size
  -perm -user -group -links -inum -mtime -mmin -atime -amin -ctime -cmin -newermt -printf`);
const WITH_FILE = wordSet("-newer -anewer -cnewer -samefile");
const WRITES_FILE = wordSet("-fprint -fprint0 -fprintf -fls");
const RUNS = wordSet("-exec -execdir -ok -okdir");
/** They treat every file alike, whatever its name and however many there are. */
const TAKE_ANY_FILES = wordSet("cat head tail wc grep egrep fgrep ls stat file du md5sum sha1sum sha256sum");

interface Find {
  effect: Effect;
  commands: { words: Arg[]; isElsewhere: boolean }[];
}

export function parseFind(call: Call): Find {
  const { cwd } = call;
  const rest = [...call.args];
  const takeUntil = (isEnd: (arg: Arg, at: number) => boolean): Arg[] => {
    const end = rest.findIndex(isEnd);
    return rest.splice(0, end < 0 ? rest.length : end);
  };
  const followsLinks = takeUntil(({ value }) => !/^-[HLP]$/.test(value)).some(({ value }) => value === "-L");
  const given = takeUntil(({ value }) => /^(-.|[(!]$)/.test(value));
  const starts = given.length > 0 ? given : [literal(".")];
  const paths: PathUse[] = usesOf(starts, "names", cwd);
  const under = paths.map(({ path }) => path);
  const effect: Effect = { onlyReads: !followsLinks && call.args.every(isKnown), paths };
  const commands: Find["commands"] = [];

  const tests: string[] = [];
  for (let next = rest.shift(); next; next = rest.shift()) {
    const { value } = next;
    if (ALONE.has(value)) tests.push(value);
    else if (WITH_VALUE.has(value)) tests.push(`${value}${rest.shift()?.value === "f" ? "=f" : ""}`);
    else if (WITH_FILE.has(value)) paths.push(...usesOf(rest.splice(0, 1), "names", cwd));
    else if (RUNS.has(value)) {
      const words = takeUntil((arg, at) => arg.value === ";" || (arg.value === "+" && rest[at - 1]?.value === "{}"));
      rest.shift();
      const foundUnder = starts.every(isKnown) ? under : undefined;
      // A link that is found could lead anywhere.
      const isKnownTree =
        foundUnder && !followsLinks && selectsOnlyFiles(tests) && TAKE_ANY_FILES.has(words[0]?.value ?? "");
      const found: Arg = { ...literal("{}"), kind: isKnownTree ? "known" : "words", foundUnder };
      if (words.length > 0)
        commands.push({ words: words.map((word) => fillIn(word, found)), isElsewhere: value.endsWith("dir") });
    } else {
      effect.onlyReads = false;
      if (WRITES_FILE.has(value)) paths.push(...usesOf(rest.splice(0, 1), "write", cwd));
      if (value !== "-delete") continue;
      paths.push(...usesOf(starts, "write", cwd));
      effect.caution = wideDeletion(starts, call);
    }
  }
  return { effect, commands };
}

/** Whether `-type f` must hold for whatever gets past these tests. */
function selectsOnlyFiles(tests: string[]): boolean {
  let depth = 0;
  const outermost = tests.filter((test) => (test === "(" ? depth++ : test === ")" ? --depth : depth) === 0);
  const isRequired = (test: string, at: number): boolean =>
    test === "-type=f" && !/^(!|-not)$/.test(outermost[at - 1] ?? "");
  return outermost.some(isRequired) && !outermost.some((test) => /^(-o|-or|,)$/.test(test));
}

function fillIn(word: Arg, found: Arg): Arg {
  if (word.value === "{}") return found;
  return word.value.includes("{}") ? { ...word, kind: "words" } : word;
}
