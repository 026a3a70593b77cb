import type { Sandbox } from "./sandbox/sandbox.ts";

/** What the tools that start programs need from the host. */
export interface ToolSetup {
  ripgrepPath: string;
  /** The environment of child processes. It holds no provider keys. */
  env: Record<string, string>;
  /** Without it, a command that must be confined is refused. */
  sandbox?: Sandbox;
}
