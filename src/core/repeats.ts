import type { ToolCall } from "../protocol/content.ts";
import type { ToolResult } from "../protocol/events.ts";
import { textOf } from "../protocol/state.ts";
import { CUT_OFF, parseArguments } from "./arguments.ts";

/**
 * Notices a model that goes in circles, within one run. A call or result that is new counts as progress and starts the
 * count again, so rerunning a failing test after each different edit is no circle.
 */
export class Repeats {
  readonly #known = new Set<number | bigint>();
  readonly #counts = new Map<number | bigint, number>();

  /** Takes one step's calls, and returns how often the most repeated has come since the last progress. */
  count(step: { call: ToolCall; result: ToolResult }[]): number {
    const marks = new Set(step.map(({ call, result }) => fingerprint(call, result)));
    if (!marks.isSubsetOf(this.#known)) this.#counts.clear();
    for (const mark of marks) {
      this.#known.add(mark);
      this.#counts.set(mark, (this.#counts.get(mark) ?? 0) + 1);
    }
    return Math.max(...Array.from(marks, (mark) => this.#counts.get(mark) ?? 0));
  }
}

function fingerprint(call: ToolCall, result: ToolResult): number | bigint {
  // Being cut off at another place each time is no progress.
  const args = textOf(result.content) === CUT_OFF ? {} : (parseArguments(call.input) ?? {});
  const sorted = Object.entries(args).sort(([a], [b]) => (a < b ? -1 : 1));
  return Bun.hash(JSON.stringify([call.name, sorted, result.content]));
}
