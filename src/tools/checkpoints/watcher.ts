/**
 * Says which folders need another look, so that a scan of a large project can skip the rest. It reads Linux's inotify
 * directly: an event is queued before its system call returns, so an empty queue proves that nothing has happened.
 * `fs.watch` delivers later, and cannot prove that.
 */
import { dlopen } from "bun:ffi";
import { closeSync, constants, readFileSync, readSync, statfsSync } from "node:fs";
import { codeOf } from "../files/errors.ts";

const IN = {
  MODIFY: 0x2,
  ATTRIB: 0x4,
  CLOSE_WRITE: 0x8,
  MOVED_FROM: 0x40,
  MOVED_TO: 0x80,
  CREATE: 0x100,
  DELETE: 0x200,
  MOVE_SELF: 0x800,
  Q_OVERFLOW: 0x4000,
  IGNORED: 0x8000,
  ONLYDIR: 0x100_0000,
  DONT_FOLLOW: 0x200_0000,
};
const CONTENT_EVENTS = IN.MODIFY | IN.ATTRIB | IN.CLOSE_WRITE;
const NAME_EVENTS = IN.MOVED_FROM | IN.MOVED_TO | IN.CREATE | IN.DELETE | IN.MOVE_SELF;
const O_CLOEXEC = 0x8_0000;
/** An event is a watch, a mask, a cookie and the length of the name that follows, at four bytes each. */
const EVENT_BYTES = 16;
const BUFFER_BYTES = 256 * 1024;
const MOST_READS = 64;
/** The user's editor needs watches too. */
const SHARE_OF_WATCHES = 0.25;
/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On others, another machine may make changes unseen. */
const LOCAL_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x1021994, 0x794c7630]);

export interface Watcher {
  /** Returns whether changes directly in this folder will be told from now on. */
  watch(folder: string): boolean;
  /** The folders with changes since the last call. Undefined if any may have some. */
  takeChanged(): Set<string> | undefined;
  close(): void;
}

/** Undefined where there is no inotify, or none to spare. */
export function openWatcher(): Watcher | undefined {
  if (process.platform !== "linux") return undefined;
  try {
    return openInotify();
  } catch {
    return undefined;
  }
}

function openInotify(): Watcher | undefined {
  const mostWatches = Number(readFileSync("/proc/sys/fs/inotify/max_user_watches", "utf8")) * SHARE_OF_WATCHES;
  const { symbols } = dlopen("libc.so.6", {
    inotify_init1: { args: ["int"], returns: "int" },
    inotify_add_watch: { args: ["int", "ptr", "u32"], returns: "int" },
  });
  const queue = symbols.inotify_init1(constants.O_NONBLOCK | O_CLOEXEC);
  if (queue < 0) return undefined;
  const folders = new Map<number, string>();
  const buffer = Buffer.alloc(BUFFER_BYTES);

  return {
    watch(folder) {
      if (folders.size >= mostWatches || !isLocal(folder)) return false;
      const mask = CONTENT_EVENTS | NAME_EVENTS | IN.ONLYDIR | IN.DONT_FOLLOW;
      const id = symbols.inotify_add_watch(queue, Buffer.from(`${folder}\0`), mask);
      if (id >= 0) folders.set(id, folder);
      return id >= 0;
    },

    takeChanged() {
      const changed = new Set<string>();
      let isComplete = true;
      for (let reads = 0; reads < MOST_READS; reads++) {
        const length = readQueued(queue, buffer);
        if (length === 0) return isComplete ? changed : undefined;
        for (let at = 0; at < length; at += EVENT_BYTES + buffer.readUInt32LE(at + 12)) {
          const [id, mask] = [buffer.readInt32LE(at), buffer.readUInt32LE(at + 4)];
          if (mask & IN.Q_OVERFLOW) isComplete = false;
          changed.add(folders.get(id) ?? "");
          if (mask & IN.IGNORED) folders.delete(id);
        }
      }
      return undefined;
    },

    close: () => closeSync(queue),
  };
}

function isLocal(folder: string): boolean {
  try {
    return LOCAL_FILE_SYSTEMS.has(statfsSync(folder).type >>> 0);
  } catch {
    return false;
  }
}

function readQueued(queue: number, buffer: Buffer): number {
  try {
    return readSync(queue, buffer);
  } catch (error) {
    if (codeOf(error) === "EAGAIN") return 0;
    throw error;
  }
}
