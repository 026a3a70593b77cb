import { homedir } from "node:os";
import { isAbsolute, relative, sep } from "node:path";

export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, homedir);

/** By name alone, so both must be real paths. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}
