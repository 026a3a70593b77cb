import type { SessionEvent } from "../protocol/events.ts";
import type { Grant } from "../protocol/permissions.ts";
import { SeenFiles } from "./seen-files.ts";

/** What the gate and the tools must remember between calls. It is a fold of the log, so it survives a restart. */
export class Facts {
  readonly runIds = new Set<string>();
  readonly seenFiles = new SeenFiles();
  readonly grants: Grant[] = [];
  shellCwd?: string;
  readonly #offers = new Map<string, Grant>();
  readonly #privateRuns = new Set<string>();
  #isPrivate = false;

  apply(event: SessionEvent): void {
    this.seenFiles.apply(event);
    if (event.type === "prompt_accepted") {
      this.runIds.add(event.runId);
      if (event.shell === "private") this.#privateRuns.add(event.runId);
    } else if (event.type === "run_started") {
      this.#isPrivate = this.#privateRuns.delete(event.runId);
    } else if (event.type === "reply_started") {
      this.#isPrivate = false;
    } else if (event.type === "call_ended") {
      const { shellCwd } = event.result;
      // A command that the model never hears of must not move its shell.
      if (shellCwd && !this.#isPrivate) this.shellCwd = shellCwd;
    } else if (event.type === "question_asked" && event.question.offer) {
      this.#offers.set(event.question.id, event.question.offer);
    } else if (event.type === "question_answered") {
      const offer = this.#offers.get(event.questionId);
      if (offer && event.answer.choice === "session") this.grants.push(offer);
      this.#offers.delete(event.questionId);
    }
  }
}
