/** What a program does with these arguments. */
import { isKnown } from "../args.ts";
import { readTest } from "../conditions.ts";
import { cautionEffect } from "./cautions.ts";
import { readAwk, readJq, readSed } from "./filters.ts";
import { parseFind } from "./find.ts";
import { gitEffect } from "./git.ts";
import { networkEffect } from "./network.ts";
import { type Call, type Effect, guessPaths, type Reader, reads } from "./program.ts";
import { PLAIN_READERS, TAKE_ANY_TEXT, tellsVersion } from "./readers.ts";
import { readFd, readGrep, readRipgrep } from "./search.ts";
import { WRITERS } from "./writers.ts";

const READERS = new Map<string, Reader>(
  Object.entries({
    ...PLAIN_READERS,
    grep: readGrep,
    egrep: readGrep,
    fgrep: readGrep,
    rg: readRipgrep,
    fd: readFd,
    fdfind: readFd,
    sed: readSed,
    awk: readAwk,
    jq: readJq,
  }),
);

export function effectOf(call: Call): Effect {
  const { program, args } = call;
  if (TAKE_ANY_TEXT.has(program)) return reads([]);
  const reading = args.every(isKnown) ? (tellsVersion(call) ?? READERS.get(program)?.(call)) : undefined;
  if (reading) return reading;
  if (program === "test" || program === "[") return readTest(call) ?? {};
  if (program === "git") return gitEffect(call);
  if (program === "find") return parseFind(call).effect;
  return {
    ...(WRITERS.get(program)?.(call) ?? { paths: guessPaths(call) }),
    ...(networkEffect(call) ?? cautionEffect(call)),
  };
}
