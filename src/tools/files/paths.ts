/** From the path that a model wrote to the real one, which is both what the gate judges and what a tool touches. */
import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { expandHome } from "../../core/paths.ts";
import { ToolError } from "../../core/tool.ts";
import { codeOf, inWords } from "./errors.ts";

const MAX_LINKS = 40;

export interface Located {
  /** Absolute, with links resolved. It need not exist. */
  path: string;
  /** What to call it in a message. */
  name: string;
}

export function locate(given: string, cwd: string): Located {
  if (given.includes("\0")) throw new ToolError("A path cannot hold a NUL character.");
  const absolute = resolve(cwd, expandHome(given));
  const name = nameFrom(cwd, absolute);
  try {
    return { path: realPath(absolute), name };
  } catch (error) {
    throw inWords(error, name);
  }
}

/** Relative for what is inside `cwd`, else absolute. */
export function nameFrom(cwd: string, path: string): string {
  const route = relative(cwd, path);
  return route === ".." || route.startsWith("../") ? path : route || ".";
}

export const isFolder = (path: string): boolean => existsSync(`${path}/.`);

/** A link made while the user was being asked could lead a call to a place that nobody judged. */
export function assertUnmoved({ path, name }: Located): void {
  if (realPath(path) !== path) throw new ToolError(`${name} now leads somewhere else, through a link. Try again.`);
}

/** Resolves as much of the path as exists. A dangling link resolves to the file that writing to it would create. */
function realPath(path: string, linksFollowed = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) === "ELOOP" || linksFollowed > MAX_LINKS) throw error;
  }
  const folder = realPath(dirname(path), linksFollowed);
  const entry = join(folder, basename(path));
  const target = linkTarget(entry);
  return target === undefined ? entry : realPath(resolve(folder, target), linksFollowed + 1);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
