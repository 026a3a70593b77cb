/** The file system's errors, in words that a model can act on. */
import { ToolError } from "../../core/tool.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "does not exist. Relative paths start at the session's starting folder, whatever bash has done since",
  EACCES: "is out of reach: permission denied",
  EPERM: "is out of reach: the operation is not permitted",
  EISDIR: "is a folder, not a file",
  ENOTDIR: "cannot exist: part of its path is a file, not a folder",
  ELOOP: "leads into a loop of links",
  ENAMETOOLONG: "is too long a name",
  EROFS: "is on a read-only file system",
  ENOSPC: "was not written: the disk is full",
  EDQUOT: "was not written: the disk quota is used up",
  EFBIG: "was not written: it would be larger than the system allows",
};

export const codeOf = (error: unknown): string => (error instanceof Error && "code" in error ? String(error.code) : "");

/** Any other error is returned as it is. */
export function inWords(error: unknown, name: string): unknown {
  const cause = CAUSES[codeOf(error)];
  return cause ? new ToolError(`${name} ${cause}.`) : error;
}

export async function explaining<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw inWords(error, name);
  }
}
