import type { Journal } from "./journal.ts";
import type { Questions } from "./questions.ts";
import type { SessionSetup } from "./session-setup.ts";

/** What a run has to work with. */
export interface RunContext {
  journal: Journal;
  setup: SessionSetup;
  questions: Questions;
  signal: AbortSignal;
  /** Delivers the prompts that wait to steer this run. */
  takeSteering(): Promise<void>;
}
