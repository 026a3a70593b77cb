/**
 * Expands braces and file name patterns as bash does, or gives undefined where that is not certain. In a pattern, a
 * backslash goes before each quoted character that could mean something.
 */
import { lstatSync, readdirSync } from "node:fs";
import type { Findings } from "./findings.ts";

const MOST_ALTERNATIVES = 1000;
const MOST_MATCHES = 2000;
const MOST_ENTRIES = 20_000;

/** These mark where quotes and variables were, since even empty ones keep `~` and `{1..3}` from expanding. */
const QUOTES = "\x01";
const VARIABLE = "\x02";
/** Where an unquoted variable's spaces split a word. */
const SPLIT = "\0";

export const quote = (text: string): string => QUOTES + text.replace(/[\x01\x02 -.:-@[-^`{-~]/g, "\\$&");

export const unquote = (pattern: string): string => pattern.replace(/\\(.)|[\x01\x02]/gs, "$1").replaceAll(SPLIT, " ");

/** Blanks what is quoted, and keeps every position. */
export const mask = (pattern: string): string => pattern.replace(/\\./gs, QUOTES + QUOTES).replaceAll(VARIABLE, QUOTES);

/** The value of an unquoted variable: its wildcards and spaces count, while its braces and tildes do not. */
export function fromVariable(value: string): string | undefined {
  if (/[\\\x01\x02]/.test(value)) return undefined;
  return VARIABLE + value.replace(/[{},~=]/g, "\\$&").replace(/[ \t\n]+/g, SPLIT) + VARIABLE;
}

/** A bare `$` can keep bash from splitting the variables before it. */
export const isSplitOddly = (pattern: string): boolean => pattern.includes(SPLIT) && mask(pattern).includes("$");

/** Empty quotes make a word, and an empty variable does not. */
export const splitFields = (pattern: string): string[] => pattern.split(SPLIT).filter((field) => /[^\x02]/.test(field));

export function expandBraces(pattern: string, findings: Findings): string[] | undefined {
  const expanded: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    findings.spend(next.length);
    const alternatives = expandFirstBraces(next);
    if (!alternatives || expanded.length + pending.length > MOST_ALTERNATIVES) return undefined;
    if (alternatives.length === 0) expanded.push(next);
    pending.push(...alternatives.reverse());
  }
  return expanded;
}

/** Empty if it has none to expand. */
function expandFirstBraces(pattern: string): string[] | undefined {
  const masked = mask(pattern);
  const open = masked.indexOf("{");
  if (open < 0) return [];
  const ends = endsOfAlternatives(masked, open);
  const pieces = ends.map((end, at) => pattern.slice((ends[at - 1] ?? open) + 1, end));
  const middles = pieces.length > 1 ? pieces : sequence(pieces[0] ?? "");
  if (middles) return middles.map((middle) => pattern.slice(0, open) + middle + pattern.slice((ends.at(-1) ?? 0) + 1));
  // As in `HEAD@{1}`, they are plain text. Bash pairs any further ones in ways of its own.
  return /,|\{\w+\.\.|\{[-+]\d+\.\./.test(masked.slice(open, masked.lastIndexOf("}") + 1)) ? undefined : [];
}

function endsOfAlternatives(masked: string, open: number): number[] {
  const ends: number[] = [];
  for (let at = open + 1, depth = 0; at < masked.length; at++) {
    if (masked[at] === "{") depth++;
    else if (masked[at] === "," && depth === 0) ends.push(at);
    else if (masked[at] === "}" && depth-- === 0) return [...ends, at];
  }
  return [];
}

function sequence(range: string): string[] | undefined {
  const [, first, last] =
    /^(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})$/.exec(range) ?? /^([a-z])\.\.([a-z])$/.exec(range) ?? [];
  if (!first || !last) return undefined;
  const isLetters = /[a-z]/.test(first);
  const [from, to] = isLetters ? [first.charCodeAt(0), last.charCodeAt(0)] : [Number(first), Number(last)];
  const length = Math.abs(to - from) + 1;
  if (length > MOST_ALTERNATIVES) return undefined;
  return Array.from({ length }, (_, step) =>
    (isLetters ? String.fromCharCode : String)(from + step * Math.sign(to - from)),
  );
}

export function hasWildcards(pattern: string): boolean {
  const masked = mask(pattern);
  return /[*?]/.test(masked) || (masked.includes("[") && masked.indexOf("[") < masked.lastIndexOf("]"));
}

export function matchFiles(pattern: string, cwd: string, findings: Findings): string[] | undefined {
  const absolute = (path: string): string => (unquote(pattern).startsWith("/") ? path : `${cwd}/${path}`);
  let paths = [""];
  let entries = 0;
  for (const [at, segment] of pattern.split("/").entries()) {
    const folders = at === 0 ? paths : paths.map((path) => `${path}/`);
    findings.spend(folders.length * 50);
    paths = [];
    for (const folder of folders) {
      const names = hasWildcards(segment) ? namesIn(absolute(folder)) : undefined;
      entries += names?.length ?? 0;
      findings.spend((names?.length ?? 0) * 10);
      const matches = names ? matchNames(segment, names) : [unquote(segment)];
      if (!matches || entries > MOST_ENTRIES || paths.length + matches.length > MOST_MATCHES) return undefined;
      paths.push(...matches.map((name) => folder + name));
    }
  }
  return paths.filter((path) => exists(absolute(path))).sort();
}

function matchNames(segment: string, names: string[]): string[] | undefined {
  const masked = mask(segment);
  if (masked.replace(/\[[!^]?[\w.]+(-\w[\w.]*)*\]/g, "").includes("[")) return undefined;
  const glob = new Bun.Glob(segment.replace(/\\.|\[!|[{}!\x01\x02]/gs, inBunsSyntax));
  const candidates = unquote(segment).startsWith(".") ? names : names.filter((name) => !name.startsWith("."));
  // Whether `?` takes a character or a byte depends on the locale.
  if (/[?[]/.test(masked) && candidates.some((name) => /[^\0-\x7f]/.test(name))) return undefined;
  const matches = candidates.filter((name) => glob.match(name));
  return matches.some((name) => name.includes("\ufffd")) ? undefined : matches;
}

function inBunsSyntax(token: string): string {
  if (token === QUOTES || token === VARIABLE) return "";
  if (/^\\\w$/.test(token)) return token.slice(1);
  return token.length === 1 ? `\\${token}` : token;
}

function namesIn(folder: string): string[] {
  try {
    // Before bash 5.2, `.*` matches these two.
    return [".", "..", ...readdirSync(folder)];
  } catch {
    return [];
  }
}

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
