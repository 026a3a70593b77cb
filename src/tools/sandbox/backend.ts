/** What differs between the platforms' sandboxes. */
import type { Program } from "../process/runner.ts";
import type { Layout } from "./layout.ts";

/** Where one session's sandbox keeps things. Paths are real. */
export interface Site {
  /** Removed when the session ends. */
  temporaryFolder: string;
  cacheFolder: string;
  /** The project, and whatever else commands may get to write. */
  folders: string[];
  /** A PATH of folders that no command can put a program in. */
  trustedPath: string;
}

export interface Backend {
  readonly name: string;
  /** What runs outside the sandbox to set it up. */
  readonly programs: string[];
  /** A program that runs this one inside, and that any keeper can start. */
  confine(program: Program, layout: Layout): Promise<Program>;
  /** How the user may get a sandbox, if this one does not work. */
  advice(): string;
  /** Where commands have a /tmp of their own: whether `path` is a folder in it. */
  hasOwnFolder?(path: string): boolean;
  /** Where commands have a loopback of their own: forwards its ports to the user's, until disposed. */
  forwardPorts?(tell: (news: string) => void): AsyncDisposable | undefined;
  close?(): Promise<void>;
}

/** Ends a confined program's stderr if the sandbox had to end processes that it left behind. */
export const LEFT_PROCESSES = "tiller-left-processes";
