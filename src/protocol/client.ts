/** All that a front end knows of a session: it sends commands, and folds the updates with `reduce`. */
import type { Content } from "./content.ts";
import type { Update } from "./events.ts";
import type { Answer } from "./permissions.ts";
import type { SessionState } from "./state.ts";

export type Command =
  /** The sender chooses `runId`, so that sending a prompt twice starts one run. */
  | { type: "prompt"; runId: string; content: Content[] }
  /** Covers every prompt sent before it, and none sent after. */
  | { type: "cancel" }
  /** The first answer wins, and later ones change nothing. */
  | { type: "answer"; questionId: string; answer: Answer };

export interface SessionClient {
  readonly sessionId: string;
  /** The fold of the log so far. Follow on from its `seq`. */
  snapshot(): Promise<SessionState>;
  /** Resolves once the command's effect is stored. */
  send(command: Command): Promise<void>;
  /**
   * Yields every event after `seq`, then the text in flight, then whatever comes. Reading slowly merges deltas and
   * loses no event. Ends when the session closes, and throws if the session can no longer be stored.
   */
  follow(seq: number, signal?: AbortSignal): AsyncIterable<Update[]>;
}
