/** One session's sandbox. It costs nothing until it is first needed. */
import type { SandboxStatus } from "../../core/sandbox.ts";

export interface SandboxSetup {
  /** The environment of child processes. */
  env: Record<string, string>;
  /** This project's own, for redirected caches. It is made when needed. */
  cacheFolder: string;
  /**
   * The real paths of the project and of every other folder that commands may get to write; Tiller's working folder
   * unless given. No program that sets the sandbox up is taken from them, and they stay in sight under /tmp.
   */
  folders?: string[];
}

export class Sandbox {
  constructor(readonly setup: SandboxSetup) {}

  async status(): Promise<SandboxStatus> {
    return { isOn: false, why: "this build has none." };
  }

  async close(): Promise<void> {}
}
