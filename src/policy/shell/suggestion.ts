/** The rule to offer for "always allow": wide enough to be of use again, and no wider than what the user saw. */
import { type Arg, isKnown, spell, valuesOf } from "./args.ts";
import type { Call } from "./programs/program.ts";

const LONGEST_RULE = 200;

/** How a command starts whose further arguments only say what to work on. */
const STEMS = [
  /^(npm|pnpm|yarn|bun) (run|run-script) \w[\w:-]*/,
  /^(npm|pnpm|yarn|bun) (test|start|build|lint|typecheck|ls|list)/,
  /^cargo (build|check|test|clippy|fmt|doc|bench|run|tree)/,
  /^(go|dotnet|swift|deno|zig|mix) (build|test|vet|fmt|lint|check|format|compile)/,
  /^(make|just|rake|mvnw?|gradlew?) \w[\w:-]*/,
  // Not checkout, switch, reset or restore: a rule that names those would cover their ways of discarding work.
  /^git (add|commit|merge|cherry-pick|revert|mv|tag|branch)/,
  /^python[\d.]* -m (pytest|unittest|mypy|ruff|black|flake8|pylint)/,
  /^(ruff|biome|playwright|golangci-lint) [a-z]+/,
  /^(pytest|jest|vitest|mocha|rspec|phpunit|ctest|tsc|mypy|pyright|eslint|prettier|black|flake8|pylint|rubocop|gofmt|rustfmt|shellcheck|mkdir|touch)/,
].map((stem) => new RegExp(`${stem.source}(?= |$)`));

interface Circumstances {
  isCautioned: boolean;
  /** Its input is no part of a rule, and to an interpreter that is the whole program. */
  isFed: boolean;
}

/** `whole` is the call with all that stays before it in the text. */
export function suggestRule(
  whole: Arg[],
  { program, args }: Call,
  { isCautioned, isFed }: Circumstances,
): string | undefined {
  const line = [program, ...valuesOf(args.slice(0, 2)).map((word) => word.replaceAll(" ", "\0"))].join(" ");
  const stem = isCautioned ? undefined : STEMS.map((each) => each.exec(line)?.[0]).find(Boolean);
  if (!stem && isFed) return undefined;
  const fixed = stem ? whole.slice(0, whole.length - args.length + stem.split(" ").length - 1) : whole;
  const text = spell(fixed);
  // A rule cannot say a star, or any spacing but single spaces.
  if (!fixed.every(isKnown) || text.length > LONGEST_RULE || /\*|[^\S ]| {2}|^ | $/.test(text)) return undefined;
  return stem ? `${text} *` : text;
}
