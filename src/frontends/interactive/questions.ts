/** The words of a permission question. Paths are revealed, so that nothing in one can hide. */
import type { Access, Answer, Grant, Question } from "../../protocol/permissions.ts";
import { reveal } from "../../term/sanitize.ts";
import { shortPath } from "./format.ts";

/** Keys that come sooner than this after a question opens were meant for something else. */
export const OPENING_PAUSE_MS = 300;

const OFFERS: Record<Grant["kind"], string> = {
  command: "Allow this exact command for this session",
  edits: "Allow edits inside the project for this session",
  read: "Allow reading it for this session",
};

export interface Option {
  key: string;
  label: string;
  choice: Answer["choice"];
}

export function optionsOf({ offer }: Question): Option[] {
  return [
    { key: "1", label: "Allow once", choice: "once" },
    ...(offer ? [{ key: "2", label: OFFERS[offer.kind], choice: "session" } as const] : []),
    { key: "3", label: "Refuse, and say why if you like", choice: "refuse" },
  ];
}

export function titleOf(access: Access, cwd: string): string {
  const show = (path: string): string => reveal(shortPath(path, cwd)).replaceAll("\n", "␊");
  switch (access.kind) {
    case "read":
      return `Read ${show(access.path)}?`;
    case "write":
      return `${access.diff.isNew ? "Create" : "Change"} ${show(access.path)}?`;
    case "execute":
      return access.cwd === cwd ? "Run this command?" : `Run this command in ${show(access.cwd)}?`;
  }
}
