import type { Journal } from "./journal.ts";
import type { Model } from "./model.ts";
import type { Policy } from "./policy.ts";
import type { Questions } from "./questions.ts";
import type { Tool } from "./tool.ts";

export interface RetryPolicy {
  /** The first try included. */
  attempts: number;
  baseDelayMs: number;
}

/** What a run has to work with. */
export interface RunContext {
  journal: Journal;
  model: Model;
  loadTools(): Promise<Tool[]>;
  policy: Policy;
  questions: Questions;
  retry: RetryPolicy;
  signal: AbortSignal;
  /** Delivers the prompts that wait to steer this run. */
  takeSteering(): Promise<void>;
}
