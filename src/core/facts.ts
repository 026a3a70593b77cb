import type { SessionEvent } from "../protocol/events.ts";
import type { Grant } from "../protocol/permissions.ts";

/** What holds for a whole session, whichever branch it is on. It is a fold of the log, so it survives a restart. */
export class Facts {
  readonly runIds = new Set<string>();
  readonly grants: Grant[] = [];
  /** Files have one history, in the order of time. */
  readonly checkpoints: { seq: number; id: string }[] = [];
  /** The latest rewind, for as long as no prompt has followed it. */
  lastRewind?: Extract<SessionEvent, { type: "rewound" }>;
  readonly #offers = new Map<string, Grant>();

  apply(event: SessionEvent): void {
    if ("checkpoint" in event && event.checkpoint) this.checkpoints.push({ seq: event.seq, id: event.checkpoint });
    if (event.type === "prompt_accepted") {
      this.runIds.add(event.runId);
      this.lastRewind = undefined;
    } else if (event.type === "rewound") {
      this.lastRewind = event;
    } else if (event.type === "question_asked" && event.question.offer) {
      this.#offers.set(event.question.id, event.question.offer);
    } else if (event.type === "question_answered") {
      const offer = this.#offers.get(event.questionId);
      if (offer && event.answer.choice === "session") this.grants.push(offer);
      this.#offers.delete(event.questionId);
    }
  }
}
