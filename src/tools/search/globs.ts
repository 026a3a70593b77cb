/** Globs are applied to what ripgrep finds. Its own --glob flag would bring ignored files back. */
import { basename } from "node:path";

/** A last part that ripgrep reads just as Bun does. */
const PLAIN_NAME = /^(?:[\w.-]|\*(?!\*)|\{[\w.-]+(?:,[\w.-]+)+\})+$/;

/** Tests the names that one file goes by. A glob without a slash is about the last part, and "!" turns it round. */
export function globFilter(pattern: string | undefined): (names: string[]) => boolean {
  if (!pattern) return () => true;
  const isNegated = pattern.startsWith("!");
  const positive = isNegated ? pattern.slice(1) : pattern;
  const glob = new Bun.Glob(positive.replace(/^\.\//, "").replace(/\/$/, "/**"));
  const subject = positive.includes("/") ? (name: string): string => name : basename;
  return (names) => names.some((name) => glob.match(subject(name))) !== isNegated;
}

/** Saves ripgrep from opening files that the filter would drop. A file type, unlike a glob, respects ignore rules. */
export function narrowingFlags(pattern = ""): string[] {
  const name = pattern.slice(pattern.lastIndexOf("/") + 1);
  return !pattern.startsWith("!") && PLAIN_NAME.test(name) ? [`--type-add=wanted:${name}`, "--type=wanted"] : [];
}
