/**
 * Takes the secrets out of a session's updates. A secret can be split over deltas, so each is held back until the text
 * after it has settled what it is. It then comes out with its own time, offset and length.
 */
import { LOOK_AHEAD, LOOK_BEHIND, MASK, redact, redactJson } from "../core/secrets.ts";
import type { Delta, SessionEvent } from "../protocol/events.ts";
import type { Timed } from "./format.ts";

/** The recent text of one part of a reply, or of one call's output. */
interface Stream {
  item: string;
  isJson: boolean;
  /** Where `text` starts in the whole. */
  start: number;
  text: string;
  held: { ms: number; update: Delta }[];
}

export class Redactor {
  readonly #streams = new Map<string, Stream>();

  constructor(private readonly known: readonly string[]) {}

  /** Returns what is now safe to write. */
  push({ ms, update }: Timed): Timed[] {
    if (update.type === "delta") return this.#pushDelta(ms, update);
    const ended = update.type === "reply_ended" ? update.replyId : update.type === "call_ended" && update.callId;
    return [...(ended ? this.end(ended) : []), { ms, update: this.#redactEvent(update) }];
  }

  /** Returns all that is held back: of one reply or call, or else of all. */
  end(item?: string): Timed[] {
    return [...this.#streams].flatMap(([key, stream]) => {
      if (item !== undefined && stream.item !== item) return [];
      this.#streams.delete(key);
      return this.#release(stream, Infinity);
    });
  }

  #pushDelta(ms: number, delta: Delta): Timed[] {
    const { item, part, kind, offset } = delta;
    const key = `${part} ${item}`;
    const known = this.#streams.get(key);
    const skips = offset !== (known ? known.start + known.text.length : 0);
    const before = skips ? this.end(item) : [];
    const stream = known && !skips ? known : { item, isJson: kind === "call", start: offset, text: "", held: [] };
    this.#streams.set(key, stream);
    // After skipped output the first line has lost its start, by which a secret would be known.
    stream.text += skips ? delta.text.replace(/^.+/, (cut) => MASK.repeat(cut.length)) : delta.text;
    stream.held.push({ ms, update: delta });

    const lineEnd = delta.text.lastIndexOf("\n");
    const settled = lineEnd < 0 ? 0 : offset + lineEnd + 1;
    // A long line is let out in steps, so that it is not searched again for each delta.
    const step = Math.floor((offset + delta.text.length) / LOOK_AHEAD) - 1;
    return [...before, ...this.#release(stream, Math.max(settled, step * LOOK_AHEAD))];
  }

  #release(stream: Stream, upTo: number): Timed[] {
    const unsettled = stream.held.findIndex(({ update }) => update.offset + update.text.length > upTo);
    const released = stream.held.splice(0, unsettled < 0 ? Infinity : unsettled);
    if (released.length === 0) return [];
    const { start, text } = stream;
    const safe = (stream.isJson ? redactJson : redact)(text, this.known);
    stream.start = Math.max(start, (stream.held[0]?.update.offset ?? start + text.length) - LOOK_BEHIND);
    stream.text = text.slice(stream.start - start);
    return released.map(({ ms, update }) => {
      const from = update.offset - start;
      return { ms, update: { ...update, text: safe.slice(from, from + update.text.length) } };
    });
  }

  /** Goes by the shape of things, so that it also covers each new kind of event. */
  #redactEvent(event: SessionEvent): SessionEvent {
    const { known } = this;
    function replace(this: Record<string, unknown>, key: string, value: unknown): unknown {
      if (key === "native") return undefined;
      if (key === "lines" && "oldStart" in this) return redactHunk(value as string[], known);
      if (typeof value !== "string" || this.type === "image") return value;
      return (key === "input" && this.type === "call" ? redactJson : redact)(value, known);
    }
    return JSON.parse(JSON.stringify(event, replace));
  }
}

/** As one text, since a private key spans lines, and without the signs, which could pass for part of it. */
function redactHunk(lines: string[], known: readonly string[]): string[] {
  const safe = redact(lines.map((line) => line.slice(1)).join("\n"), known).split("\n");
  return lines.map((line, index) => line.charAt(0) + safe[index]);
}
