/** Keeps the providers' keys out of the log, and so from the model, wherever one turns up. */
import type { EventBody } from "../protocol/events.ts";

/** Anything shorter is a placeholder, which ordinary text could hold. */
export const SHORTEST_KEY = 8;

export class Masker {
  readonly #keys: string[];

  constructor(keys: string[]) {
    this.#keys = keys.filter((key) => key.length >= SHORTEST_KEY);
  }

  /** The length stays the same, so that offsets into streamed text still hold. */
  text(text: string): string {
    return this.#keys.reduce((rest, key) => rest.replaceAll(key, "•".repeat(key.length)), text);
  }

  event(body: EventBody): EventBody {
    if (this.#keys.length === 0) return body;
    const json = JSON.stringify(body);
    const masked = this.text(json);
    if (masked === json) return body;
    const event: EventBody = JSON.parse(masked);
    // A file that was read through a mask must not be written back whole.
    if (event.type === "call_ended" && event.result.seen?.lines) event.result.seen.lines = { first: 1, next: 1 };
    return event;
  }
}
