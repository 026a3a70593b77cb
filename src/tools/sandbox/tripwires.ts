/**
 * Guards the protected paths that nothing can be mounted on: those that do not exist, and links. Placeholders would
 * litter the project, so they are watched instead. What turns up there is moved away, never deleted: the user may have
 * made it.
 */
import { chmodSync, lstatSync, mkdirSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../protocol/describe.ts";
import type { Site } from "./backend.ts";

const MOVE_TIMEOUT_MS = 30_000;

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

/** Only once the command's processes have ended. Resolves with a sentence for each path that had changed. */
export async function undoTrips(tripwires: Tripwire[], site: Site): Promise<string[]> {
  const notes: string[] = [];
  for (const tripwire of tripwires) {
    if (!isTripped(tripwire)) continue;
    const outcome = await undo(tripwire, site).catch((error) => `It could not be put back: ${messageOf(error)}`);
    if (outcome) notes.push(`${tripwire.path} is protected, and changed while this ran. ${outcome}`);
  }
  return notes;
}

async function undo(tripwire: Tripwire, site: Site): Promise<string | undefined> {
  const { path, link } = tripwire;
  unlock(dirname(path));
  if (!isTripped(tripwire)) return undefined;

  const place = exists(path) && (await setAside(path, site));
  if (link !== undefined) symlinkSync(link, path);
  return place ? `What was put there is now ${place}` : "It was put back.";
}

/** A new name makes it harmless at once, even if the move to another disk is slow or fails. */
async function setAside(path: string, { cacheFolder, trustedPath }: Site): Promise<string> {
  const renamed = `${path}.${crypto.randomUUID().slice(0, 8)}`;
  renameSync(path, renamed);
  unlock(renamed);
  const destination = join(cacheFolder, "set-aside", basename(renamed));
  mkdirSync(dirname(destination), { recursive: true });
  const move = Bun.spawn(["mv", renamed, destination], {
    env: { PATH: trustedPath },
    stdio: ["ignore", "ignore", "ignore"],
    timeout: MOVE_TIMEOUT_MS,
  });
  return (await move.exited) === 0 ? destination : renamed;
}

/** The command may have taken away the rights that a move needs. */
function unlock(path: string): void {
  const info = lstatSync(path);
  if (info.isDirectory() && (info.mode & 0o700) !== 0o700) chmodSync(path, info.mode | 0o700);
}

const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
