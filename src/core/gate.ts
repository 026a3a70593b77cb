/**
 * The one way that a tool call runs: validate, prepare, authorize, run, record. It fails closed, and whatever goes
 * wrong becomes a result that the model can act on. A call's start is stored before it has any effect.
 */
import type { ToolCall } from "../protocol/content.ts";
import { messageOf } from "../protocol/describe.ts";
import type { ToolResult } from "../protocol/events.ts";
import type { Access } from "../protocol/permissions.ts";
import { CUT_OFF, checkArguments } from "./arguments.ts";
import { newId } from "./ids.ts";
import type { RunContext } from "./run-context.ts";
import { type Tool, type ToolContext, ToolError } from "./tool.ts";
import { abortable } from "./waiting.ts";

/** How long a cancelled call has to stop its processes and hand over what it has. */
const STOP_GRACE_MS = 3000;

const NOBODY_TO_ASK =
  "This call needs approval and there is nobody to ask, so it was not run. Do what you can without it, " +
  "and say in your answer what is left undone.";

export const findTool = (tools: Tool[], name: string): Tool | undefined =>
  tools.find((tool) => tool.name.toLowerCase() === name.toLowerCase());

export function plainResult(status: ToolResult["status"], text: string, summary?: string): ToolResult {
  return { status, content: [{ type: "text", text }], summary };
}

export interface Circumstances {
  /** The output limit ended the call, however whole it looks. */
  isCutOff?: boolean;
  /** The user typed this very command, which is all the approval that it needs. */
  isTypedByUser?: boolean;
}

/** Rejects only when the run is over. */
export async function passGate(run: RunContext, call: ToolCall, how: Circumstances): Promise<ToolResult> {
  run.signal.throwIfAborted();
  const attempt = how.isCutOff ? Promise.reject(new ToolError(CUT_OFF)) : authorizeAndRun(run, call, how);
  const result = await abortable(attempt, run.signal, STOP_GRACE_MS).catch((error) => {
    if (error instanceof ToolError) return plainResult("error", error.message);
    run.signal.throwIfAborted();
    return plainResult("error", `${call.name} failed: ${messageOf(error)}`);
  });
  await run.journal.record({ type: "call_ended", callId: call.id, result });
  return result;
}

async function authorizeAndRun(run: RunContext, call: ToolCall, how: Circumstances): Promise<ToolResult> {
  const tools = await run.loadTools();
  const tool = findTool(tools, call.name);
  if (!tool) {
    const names = tools.map((each) => each.name).join(", ");
    throw new ToolError(`There is no tool named "${call.name}". The tools are: ${names}.`);
  }
  const action = await tool.prepare(checkArguments(tool, call.input), toolContext(run, call));
  const refusal = how.isTypedByUser ? undefined : await authorize(run, call, action.access);
  if (refusal) return refusal;
  run.signal.throwIfAborted();
  await run.journal.record({ type: "call_started", callId: call.id });
  run.signal.throwIfAborted();
  return action.run({});
}

/** Resolves with the result of a refused call, or with nothing if it may run. */
async function authorize(run: RunContext, call: ToolCall, access: Access): Promise<ToolResult | undefined> {
  run.signal.throwIfAborted();
  const { state, facts } = run.journal;
  const decision = run.policy(access, { mode: state.settings.mode, grants: facts.grants });
  if (decision.verdict === "allow") return undefined;
  if (decision.verdict === "deny") return plainResult("refused", `Not run. ${decision.why}`, decision.why);

  const question = { id: newId(), callId: call.id, access, why: decision.why, offer: decision.offer };
  const answer = await run.questions.ask(question, run.signal);
  if (!answer) return plainResult("refused", NOBODY_TO_ASK, "nobody to ask");
  if (answer.choice !== "refuse") return undefined;
  const reason = answer.reason?.trim();
  const advice = reason ? `They said: ${reason}` : "Do not retry it. Ask how to go on, if you cannot do without it.";
  return plainResult("refused", `The user refused this call, so it was not run. ${advice}`, reason);
}

function toolContext({ journal, signal }: RunContext, call: ToolCall): ToolContext {
  const { state, facts } = journal;
  let offset = 0;
  return {
    cwd: state.cwd,
    shellCwd: facts.shellCwd ?? state.cwd,
    signal,
    seenFiles: facts.seenFiles,
    showOutput(text) {
      journal.stream({ type: "delta", item: call.id, part: 0, kind: "output", offset, text });
      offset += text.length;
    },
  };
}
