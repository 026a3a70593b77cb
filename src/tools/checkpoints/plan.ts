/** What taking back some steps would do to the files as they are now, with all checked and nothing yet written. */
import { accessSync, constants, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../protocol/describe.ts";
import { hashOf } from "../files/versions.ts";
import { isSame, type State, type Step } from "./change-set.ts";
import { look } from "./disk.ts";
import type { Contents, Store } from "./store.ts";
import { type Clash, type Library, type Undone, undo } from "./undo.ts";
import { NEW_FOLDER } from "./writes.ts";

export interface Move extends Undone {
  path: string;
  current: State;
  /** A step made it a name of some other file, which must not be written through it. */
  needsOwnFile?: boolean;
}

export class Plan implements Library {
  /** By path. Some change nothing, since that has been done by hand. */
  readonly moves = new Map<string, Move>();
  readonly clashes = new Map<string, Clash & { current: State }>();
  /** What the moves need and the store lacks. */
  readonly contents: Contents = new Map();

  constructor(
    steps: Step[],
    private readonly store: Store,
    readonly maxFileBytes: number,
  ) {
    for (const [path, history] of Map.groupBy(steps, (step) => step.path)) this.#undo(path, history);
    this.#checkHardLinks();
    for (const move of [...this.moves.values()]) this.#checkParent(move);
    for (const move of [...this.moves.values()].sort(deepestFirst)) this.#checkEmptied(move);
  }

  read(hash: string): Buffer {
    return this.contents.get(hash) ?? this.store.content(hash);
  }

  add(bytes: Buffer, hash = hashOf(bytes)): string {
    if (!this.store.has(hash)) this.contents.set(hash, bytes);
    return hash;
  }

  #undo(path: string, history: Step[]): void {
    const { state: current, bytes } = look(path, this.maxFileBytes);
    try {
      if (bytes && current.kind === "file") this.add(bytes, current.hash);
      const outcome = undo(history, current, this);
      if ("why" in outcome) return void this.clashes.set(path, { ...outcome, current });
      const inode = sharedInodeOf(current);
      const needsOwnFile = history.some(
        ({ before, after }) => inode && sharedInodeOf(after) === inode && sharedInodeOf(before) !== inode,
      );
      if (outcome.inverses.length > 0) this.moves.set(path, { path, current, needsOwnFile, ...outcome });
    } catch (error) {
      this.clashes.set(path, { why: messageOf(error), expected: current, current });
    }
  }

  #refuse({ path, current }: Move, why: string): void {
    this.moves.delete(path);
    this.clashes.set(path, { why, expected: current, current });
  }

  /** One file cannot go back to two contents. The name with the longest history has its way. */
  #checkHardLinks(): void {
    const inPlace = [...this.moves.values()].filter(
      ({ target, needsOwnFile }) => target.kind === "file" && !needsOwnFile,
    );
    for (const [inode, names] of Map.groupBy(inPlace, ({ current }) => sharedInodeOf(current))) {
      const [leader, ...others] = inode ? names.sort((a, b) => b.inverses.length - a.inverses.length) : [];
      for (const other of others) {
        if (leader && !isSame(other.target, leader.target)) {
          this.#refuse(other, `it is a hard link to ${basename(leader.path)}, and will change along with that`);
        }
      }
    }
  }

  #checkParent(move: Move): void {
    const { path, current, target } = move;
    if (current.kind === target.kind) return;
    const obstacle = target.kind === "absent" ? this.#lockOn(dirname(path)) : this.#ensureFolder(dirname(path), move);
    if (obstacle) this.#refuse(move, obstacle);
  }

  /** Plans for there to be a folder at `path`, or returns why there cannot be. */
  #ensureFolder(path: string, needer: Move): string | undefined {
    const move = this.moves.get(path);
    const current = move?.current ?? look(path, 0).state;
    const target = move?.target ?? current;
    if (target.kind !== "folder" && target.kind !== "absent") return `${basename(path)} is no longer a folder`;
    if (current.kind === "folder") {
      if (target.kind === "absent") this.moves.delete(path);
      return this.#lockOn(path);
    }
    const obstacle = this.#ensureFolder(dirname(path), needer);
    if (obstacle || target.kind === "folder") return obstacle;
    const by = needer.inverses[0]?.by ?? "command";
    const making: Step = { path, before: target, after: NEW_FOLDER, by, origin: crypto.randomUUID(), isInverse: true };
    this.moves.set(path, { path, current, target: NEW_FOLDER, inverses: [...(move?.inverses ?? []), making] });
    return undefined;
  }

  /** A folder that is itself to change gets unlocked on the way. */
  #lockOn(folder: string): string | undefined {
    try {
      if (!this.moves.has(folder)) accessSync(folder, constants.W_OK);
      return undefined;
    } catch {
      return "its folder is read-only";
    }
  }

  /** A folder goes only if all in it does. */
  #checkEmptied(move: Move): void {
    const { path, current, target } = move;
    if (current.kind !== "folder" || target.kind === "folder" || this.#willBeEmpty(path)) return;
    if (target.kind === "absent") this.moves.delete(path);
    else this.#refuse(move, "it is a folder now, with other files in it");
  }

  #willBeEmpty(folder: string): boolean {
    try {
      return readdirSync(folder).every((name) => this.moves.get(join(folder, name))?.target.kind === "absent");
    } catch {
      return false;
    }
  }
}

export const deepestFirst = (a: { path: string }, b: { path: string }): number => b.path.length - a.path.length;

const sharedInodeOf = (state: State): number | undefined => (state.kind === "file" ? state.sharedInode : undefined);
