/** What a tool call wants to touch, and how the user is asked about it. */
import * as z from "zod";
import { FileDiff } from "./content.ts";
import { PERMISSION_MODES } from "./settings.ts";

export const PermissionMode = z.enum(PERMISSION_MODES);
export type PermissionMode = z.infer<typeof PermissionMode>;

/** Paths are absolute, with links resolved. */
export const Access = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("read"), path: z.string() }),
  z.object({ kind: z.literal("write"), path: z.string(), diff: FileDiff }),
  z.object({
    kind: z.literal("execute"),
    command: z.string(),
    cwd: z.string(),
    /** The model's reason for asking to run it outside the sandbox. */
    outside: z.string().optional(),
  }),
]);
export type Access = z.infer<typeof Access>;

/** A right that lasts for the rest of the session. */
export const Grant = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("edits") }),
  z.object({ kind: z.literal("command"), command: z.string(), cwd: z.string() }),
  z.object({ kind: z.literal("read"), path: z.string() }),
]);
export type Grant = z.infer<typeof Grant>;

export const Question = z.object({
  id: z.string(),
  callId: z.string(),
  access: Access,
  /** Why this needs a question, where the access alone does not show it. */
  why: z.string().optional(),
  /** What the answer "session" would grant. */
  offer: Grant.optional(),
});
export type Question = z.infer<typeof Question>;

export const Answer = z.object({ choice: z.enum(["once", "session", "refuse"]), reason: z.string().optional() });
export type Answer = z.infer<typeof Answer>;
