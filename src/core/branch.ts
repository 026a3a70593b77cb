import { typedText } from "../protocol/describe.ts";
import type { Prompt, SessionEvent } from "../protocol/events.ts";
import type { RewindPoint } from "../protocol/rewind.ts";
import { Conversation } from "./conversation.ts";
import { SeenFiles } from "./seen-files.ts";

/** The folds of the events on the way from the session's start to its latest. A rewind leaves others out. */
export class Branch {
  readonly conversation = new Conversation();
  readonly seenFiles = new SeenFiles();
  /** Each is the `run_started` of a prompt, oldest first. */
  readonly points: RewindPoint[] = [];
  shellCwd?: string;
  readonly #waiting = new Map<string, Prompt>();
  #isPrivate = false;

  /** `events` are all of a session's, in order. */
  static of(events: SessionEvent[]): Branch {
    const path: SessionEvent[] = [];
    for (let event = events.at(-1); event; event = event.parent < event.seq ? events[event.parent - 1] : undefined)
      path.push(event);
    const branch = new Branch();
    for (const event of path.reverse()) branch.apply(event);
    return branch;
  }

  apply(event: SessionEvent): void {
    this.conversation.apply(event);
    this.seenFiles.apply(event);
    if (event.type === "prompt_accepted") {
      this.#waiting.set(event.runId, event);
    } else if (event.type === "run_started") {
      const prompt = this.#waiting.get(event.runId);
      this.#waiting.delete(event.runId);
      this.#isPrivate = prompt?.shell === "private";
      if (prompt && !prompt.shell) this.points.push({ seq: event.seq, at: event.at, text: typedText(prompt) });
    } else if (event.type === "reply_started") {
      this.#isPrivate = false;
    } else if (event.type === "call_ended" && !this.#isPrivate) {
      // A command that the model never hears of must not move its shell.
      this.shellCwd = event.result.shellCwd ?? this.shellCwd;
    }
  }
}
