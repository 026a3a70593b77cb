/** Runs one command in a fresh bash, and words what happened for the model. */
import { type ToolContext, ToolError } from "../../core/tool.ts";
import type { ToolResult } from "../../protocol/events.ts";
import { isFolder } from "../files/paths.ts";
import { counted, textResult, withNotes } from "../results.ts";
import { HeadAndTail, LiveOutput, Tail } from "./output.ts";
import { type Ending, finish, type Program, start } from "./runner.ts";

/** Nobody could answer an editor, a pager or a prompt, so each must end at once. */
const UNATTENDED = {
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  GH_PAGER: "cat",
  AWS_PAGER: "",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  TERM: "dumb",
};

/**
 * The command comes on stdin, since an argument holds only 128 kB, and runs only if its closing NUL came too. The
 * original stderr moves out of the way, to carry the last working folder: reported on exit, and also after the
 * command in case that set a trap of its own. It is all one line, so that bash numbers the command's lines from 1.
 */
const REPORT_CWD = `{ builtin printf '\\0'; builtin pwd -P; } >&113`;
const WRAPPER = [
  "IFS= read -r -d '' __tiller_command || exit",
  "exec </dev/null 113>&2 2>&1",
  `trap "{ ${REPORT_CWD} || :; } 2>/dev/null" EXIT`,
  'eval "$__tiller_command"',
  `{ __tiller_status=$?; set +ex; ${REPORT_CWD}; } 2>/dev/null`,
  'exit "$__tiller_status"',
].join("; ");
const MAX_REPORT_BYTES = 16_000;

interface Command {
  command: string;
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
}

export async function runCommand(command: Command, context: ToolContext): Promise<ToolResult> {
  const output = new HeadAndTail();
  using live = new LiveOutput(context.showOutput);
  const reports = new Tail(MAX_REPORT_BYTES);
  const { ending, leftProcesses } = await finish(start(shellFor(command)), {
    timeoutMs: command.timeoutMs,
    signal: context.signal,
    onStdout(bytes) {
      output.add(bytes);
      live.add(bytes);
    },
    onStderr: (bytes) => reports.add(bytes),
  });

  const shellCwd = /\0(\/[^\0]*)\n$/.exec(reports.bytes.toString())?.[1] ?? command.cwd;
  const body = output.text().replace(/\n$/, "");
  const { status, summary, note } = judge(ending, command.timeoutMs, body);
  const notes = [
    note,
    leftProcesses && "Processes left in the background were ended.",
    command.cwd !== context.shellCwd &&
      "The last working folder is gone, so this ran in the session's starting folder.",
    shellCwd !== command.cwd && `The working folder is now ${shellCwd}`,
  ];
  return {
    ...textResult(
      withNotes(
        body,
        notes.filter((each) => typeof each === "string"),
      ),
      summary,
      status,
    ),
    shellCwd,
  };
}

function shellFor({ command, cwd, env }: Command): Program {
  if (!isFolder(cwd)) throw new ToolError(`The command was not run: its working folder, ${cwd}, is gone.`);
  const bash = Bun.which("bash", { PATH: env.PATH ?? "" });
  if (!bash) throw new ToolError("The command was not run: bash is not on the PATH. The user needs to install it.");
  // With a socket for stdin, bash would take its caller for a remote login and read ~/.bashrc.
  const argv = [bash, "--norc", "-c", WRAPPER, "bash"];
  return { argv, cwd, env: { ...env, ...UNATTENDED, PWD: cwd }, input: `${command}\0` };
}

function judge(
  ending: Ending,
  timeoutMs: number,
  body: string,
): Pick<ToolResult, "status"> & { summary: string; note?: string } {
  switch (ending.kind) {
    case "exited":
      if (ending.code !== 0)
        return { status: "error", summary: `exit ${ending.code}`, note: `Exit code ${ending.code}` };
      return body
        ? { status: "ok", summary: counted(body.split("\n").length, "line") }
        : { status: "ok", summary: "no output", note: "No output" };
    case "signalled":
      return { status: "error", summary: ending.signal, note: `Ended by ${ending.signal}` };
    case "timedOut":
      return {
        status: "error",
        summary: "timed out",
        note: `Timed out after ${timeoutMs} ms and was ended. If it needs longer, raise timeout.`,
      };
    case "aborted":
      return { status: "interrupted", summary: "interrupted", note: "Interrupted before it finished." };
  }
}
