/** The port to the log. It is asynchronous, since a database may be busy or far away. */
import type { Delta, SessionEvent } from "../protocol/events.ts";

/** The right to write one session. The store checks the token on every write, so a former owner cannot. */
export interface Lease {
  sessionId: string;
  token: string;
}

export interface Store {
  /** Up to `limit` events after `seq`, with an `unreadable` event in the place of each damaged one. */
  read(sessionId: string, seq: number, limit: number): Promise<SessionEvent[]>;
  /** Stores all of the events or none. */
  append(lease: Lease, events: SessionEvent[]): Promise<void>;
  /** The draft is the streamed text that no event holds yet. */
  readDraft(sessionId: string): Promise<Delta[]>;
  extendDraft(lease: Lease, deltas: Delta[]): Promise<void>;
  clearDraft(lease: Lease): Promise<void>;
  release(lease: Lease): Promise<void>;
}
