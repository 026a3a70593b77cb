/** The port to a tool. A call has two steps, so that the gate can judge exactly what is about to happen. */
import type { ZodType } from "zod";
import type { ToolResult } from "../protocol/events.ts";
import type { Access } from "../protocol/permissions.ts";
import type { SeenFiles } from "./seen-files.ts";

export interface ToolContext {
  /** The folder that the session started in. Relative paths are resolved against it. */
  readonly cwd: string;
  /** Where the last command ended. */
  readonly shellCwd: string;
  readonly signal: AbortSignal;
  readonly seenFiles: Pick<SeenFiles, "hashOf" | "isKnownWhole">;
  /** Shows output to the user while the call runs. Only its tail is kept. */
  showOutput(text: string): void;
}

export interface Action {
  access: Access;
  /** Once the signal aborts, this settles promptly, with status `interrupted` and what it has, or by rejecting. */
  run(): Promise<ToolResult>;
}

export interface Tool<Args = unknown> {
  readonly name: string;
  readonly description: string;
  readonly parameters: ZodType<Args>;
  /** Calls that only read run side by side. */
  readonly readsOnly: boolean;
  /** Works out what the call would do, and changes nothing. */
  prepare(args: Args, context: ToolContext): Promise<Action>;
}

/** A failure that the model can recover from. The message tells it how. */
export class ToolError extends Error {}
