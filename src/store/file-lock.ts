/**
 * A lock that the kernel frees when its process ends, however it ends, so a stale lock cannot exist. SQLite is used
 * only as a portable way to take one.
 */
import { Database } from "bun:sqlite";

export const isBusy = (error: unknown): boolean =>
  error instanceof Error && "code" in error && String(error.code).startsWith("SQLITE_BUSY");

/** Returns the way to unlock, or nothing if another process holds the lock. */
export function tryLock(path: string): (() => void) | undefined {
  const file = new Database(path);
  try {
    file.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => file.close();
  } catch (error) {
    file.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}
