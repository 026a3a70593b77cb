import type { Answer, Question } from "../protocol/permissions.ts";
import type { Journal } from "./journal.ts";
import { abortable } from "./waiting.ts";

/** Puts questions to the user through the log. Any client may answer, and the first answer wins. */
export class Questions {
  readonly #open = new Map<string, (answer: Answer) => void>();

  constructor(
    private readonly journal: Journal,
    private readonly isAttended: boolean,
  ) {}

  /** Undefined, at once, where there is nobody to ask. */
  async ask(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
    if (!this.isAttended) {
      await this.journal.record(
        { type: "question_asked", question },
        { type: "question_answered", questionId: question.id, answer: { choice: "refuse" }, by: "nobody" },
      );
      return undefined;
    }
    const answered = new Promise<Answer>((resolve) => this.#open.set(question.id, resolve));
    try {
      await this.journal.record({ type: "question_asked", question });
      return await abortable(answered, signal);
    } finally {
      this.#open.delete(question.id);
    }
  }

  async answer(questionId: string, answer: Answer): Promise<void> {
    const deliver = this.#open.get(questionId);
    if (!deliver) return;
    this.#open.delete(questionId);
    await this.journal.record({ type: "question_answered", questionId, answer, by: "user" });
    deliver(answer);
  }
}
