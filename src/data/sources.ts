/** From a name in a query to the files that it stands for, each of which the gate has allowed to be read. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isFolder, statOf } from "../core/paths.ts";
import { type ToolContext, ToolError } from "../core/tool.ts";
import { assertUnmoved, type Located, locate } from "../tools/files/paths.ts";
import type { Source } from "./messages.ts";

const MOST_FILES = 100_000;
const WILDCARD = /[*?[{]/;
/** Such as Spark's _SUCCESS and _temporary. A partition's name may start so too. */
const BOOKKEEPING = /(^|\/)_[^=/]*(\/|$)/;
const TABLE_LOGS = ["_delta_log", ".hoodie"];

/** As a Delta or Hudi table does. */
export const holdsDeletedRows = (folder: string): boolean => TABLE_LOGS.some((log) => existsSync(join(folder, log)));

export async function authorizeSource(given: string, context: ToolContext): Promise<Source> {
  if (/^[a-z][a-z\d+]*:\/\//i.test(given))
    throw new ToolError(`A query reads only local files, and ${given} is an address. Download it first.`);
  const exists = (path: string): boolean => existsSync(locate(path, context.cwd).path);
  // A name may itself hold a # or a bracket, so what exists is taken as it is.
  const parts = given.split("#");
  const length = parts.findLastIndex((_, index) => exists(parts.slice(0, index + 1).join("#"))) + 1 || 1;
  const [path, choices] = [parts.slice(0, length).join("#"), parts.slice(length)];

  const steps = path.split("/");
  const wild = steps.findIndex((step, index) => WILDCARD.test(step) && !exists(steps.slice(0, index + 1).join("/")));
  if (wild >= 0 && steps.slice(wild).some((step) => /(^|[{,])\.\.($|[},])/.test(step)))
    throw new ToolError(`${path} has .. after a wildcard. Name the folder first, and the pattern last.`);
  const root = locate(wild < 0 ? path : [...steps.slice(0, wild), "."].join("/"), context.cwd);
  const { isWithheld } = await context.authorize({ kind: "read", path: root.path, link: root.link });
  if (!existsSync(root.path)) throw new ToolError(`${root.name} does not exist.`);
  if (wild < 0 && !isFolder(root.path)) return { given, choices, files: [checked(root)] };

  if (wild < 0 && holdsDeletedRows(root.path))
    throw new ToolError(
      `${root.name} is a Delta or Hudi table, whose files include rows that were deleted. Read it with Spark, or name files with a pattern.`,
    );

  const files: Source["files"] = [];
  for (const match of await matchesIn(root, wild < 0 ? undefined : steps.slice(wild).join("/"), context.signal)) {
    const file = locate(join(root.link ?? root.path, match), context.cwd);
    const isUnderRoot = file.path === join(root.path, match) && !match.split("/").includes("..");
    const isCovered = isUnderRoot && ![file.path, file.link ?? file.path].some(isHeld);
    if (!isCovered) await context.authorize({ kind: "read", path: file.path, link: file.link });
    files.push(checked(file));
  }
  if (files.length === 0) throw new ToolError(`No file matches ${path}.`);
  return { given, choices, files };

  function isHeld(name: string): boolean {
    return isWithheld?.(name) ?? true;
  }
}

function checked(file: Located): Source["files"][number] {
  assertUnmoved(file);
  if (!statOf(file.path)?.isFile()) throw new ToolError(`${file.name} is not a regular file.`);
  return { path: file.path, name: file.name };
}

/** Without a pattern, all the parts of a table that was written as a folder. */
async function matchesIn(root: Located, pattern: string | undefined, signal: AbortSignal): Promise<string[]> {
  const matches: string[] = [];
  for await (const match of new Bun.Glob(pattern ?? "**/*").scan({ cwd: root.path, onlyFiles: false })) {
    signal.throwIfAborted();
    if (isFolder(join(root.path, match)) || (!pattern && BOOKKEEPING.test(match))) continue;
    if (matches.push(match) > MOST_FILES)
      throw new ToolError(`More than ${MOST_FILES} files match in ${root.name}. Use a narrower pattern.`);
  }
  return matches.sort();
}
