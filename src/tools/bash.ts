import * as z from "zod";
import { type Tool, ToolError } from "../core/tool.ts";
import { isFolder } from "./files/paths.ts";
import type { ToolSetup } from "./setup.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;

const description = `Run a bash command and get its output, stdout and stderr together, cut to the first and last \
parts above 50 kB. The working folder carries over to the next command; variables do not. There is no terminal and no \
input. Processes left in the background are ended when the command finishes. For files, prefer read, edit, grep and glob.`;

const parameters = z.strictObject({
  command: z.string().min(1),
  timeout: z
    .int()
    .min(1)
    .max(MAX_TIMEOUT_MS)
    .optional()
    .describe(`In milliseconds, ${DEFAULT_TIMEOUT_MS} unless given`),
});

export const bashTool = ({ env }: ToolSetup): Tool<z.infer<typeof parameters>> => ({
  name: "bash",
  description,
  parameters,
  readsOnly: false,
  async prepare({ command, timeout = DEFAULT_TIMEOUT_MS }, context) {
    if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character. Use printf '\\0'.");
    const cwd = isFolder(context.shellCwd) ? context.shellCwd : context.cwd;
    const { runCommand } = await import("./process/shell.ts");
    return {
      access: { kind: "execute", command, cwd },
      run: () => runCommand({ command, cwd, env, timeoutMs: timeout }, context),
    };
  },
});
