import { isAbsolute, relative, sep } from "node:path";

/** By name alone, so both must be real paths. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}
