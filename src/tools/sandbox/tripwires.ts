/**
 * Guards the protected paths that nothing can be mounted on: those that do not exist, and links. Placeholders would
 * litter the project, so they are watched instead. What turns up there is renamed, never deleted: the user may have
 * made it.
 */
import { chmodSync, lstatSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../protocol/describe.ts";

export interface Tripwire {
  /** Its parent is a real folder that commands cannot move. */
  path: string;
  /** Where it must lead. Without this, it must not exist. */
  link?: string;
}

export function isTripped({ path, link }: Tripwire): boolean {
  try {
    return link === undefined ? exists(path) : readlinkSync(path) !== link;
  } catch {
    return true;
  }
}

/** Only once the command's processes have ended. Returns a sentence for each path that had changed. */
export function undoTrips(tripwires: Tripwire[]): string[] {
  return tripwires.filter(isTripped).flatMap((tripwire) => {
    const changed = `${tripwire.path} is protected, and changed while this ran.`;
    try {
      const outcome = undo(tripwire);
      return outcome ? `${changed} ${outcome}` : [];
    } catch (error) {
      return `${changed} It could not be put back: ${messageOf(error)}`;
    }
  });
}

function undo(tripwire: Tripwire): string | undefined {
  const { path, link } = tripwire;
  unlock(dirname(path));
  if (!isTripped(tripwire)) return undefined;

  const place = exists(path) && setAside(path);
  if (link !== undefined) symlinkSync(link, path);
  return place ? `What was put there is now ${place}` : "It was put back.";
}

/** A new name makes it harmless, and leaves it where a user who made it will look. */
function setAside(path: string): string {
  const renamed = `${path}.blocked-${crypto.randomUUID().slice(0, 4)}`;
  renameSync(path, renamed);
  return renamed;
}

/** The command may have taken away the rights that a move needs. */
function unlock(path: string): void {
  const info = lstatSync(path);
  if (info.isDirectory() && (info.mode & 0o700) !== 0o700) chmodSync(path, info.mode | 0o700);
}

const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
