/** A stand-in for a model. It follows a fixed plan, and gives up openly when a real result is not the expected one. */
import type { Message, Model, ReceivedPart } from "../../core/model.ts";
import { pause } from "../../core/waiting.ts";
import { BUGGY_LINES, MENDED_LINES } from "./project.ts";

interface Step {
  text?: string;
  call?: { name: string; args: object; isMeantToFail?: boolean };
}

const PLAN: Step[] = [
  {
    text: "I'll run the tests to see what fails.",
    call: { name: "bash", args: { command: "bun test" }, isMeantToFail: true },
  },
  { call: { name: "grep", args: { pattern: "splitBill" } } },
  { call: { name: "read", args: { file_path: "src/bill.js" } } },
  {
    text: "Each share is rounded by itself, so 10,000 cents among three people comes to **9,999**.",
    call: { name: "edit", args: { file_path: "src/bill.js", old_string: BUGGY_LINES, new_string: MENDED_LINES } },
  },
  { call: { name: "bash", args: { command: "bun test" } } },
  {
    text: `Both tests pass now. \`splitBill\` rounds down, then hands out the cents that are left over:

\`\`\`js
splitBill(10000, 3); // [3334, 3333, 3333]
\`\`\`

My words were scripted, but the tools, the files and the tests were real. To use a model of your own, run \`tiller\` in a project.`,
  },
];

const OFF_SCRIPT: Step = { text: "That step did not go as my script expects, so the demo ends here." };
const NO_MORE: Step = {
  text: "I am only a script, and it has ended. Type `/exit`, then run `tiller` in a project of your own.",
};

function nextStep(messages: Message[]): Step {
  const last = messages.at(-1);
  if (last?.role !== "tool") return (messages.length === 1 && PLAN[0]) || NO_MORE;
  const done = messages.filter((message) => message.role === "tool").length;
  const isAsPlanned = last.results[0]?.isError === Boolean(PLAN[done - 1]?.call?.isMeantToFail);
  return (isAsPlanned && PLAN[done]) || OFF_SCRIPT;
}

/** `wordMs` is how long each word takes to arrive. */
export function scriptedModel(wordMs: number): Model & { hasFinishedPlan: boolean } {
  return {
    ref: "demo/scripted",
    origin: "demo",
    contextWindow: undefined,
    hasFinishedPlan: false,
    async reply({ messages }, signal, onPiece) {
      const step = nextStep(messages);
      const { text = "", call } = step;
      await pause(wordMs * 10, signal);
      for (const word of text.match(/\S+\s*/g) ?? []) {
        onPiece({ part: 0, kind: "text", text: word });
        await pause(wordMs, signal);
      }
      this.hasFinishedPlan ||= step === PLAN.at(-1);
      const calls: ReceivedPart[] = call ? [{ type: "call", name: call.name, input: JSON.stringify(call.args) }] : [];
      return { stop: "complete", parts: [{ type: "text", text }, ...calls] };
    },
  };
}
