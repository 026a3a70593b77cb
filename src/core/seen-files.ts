import type { SessionEvent, ToolResult } from "../protocol/events.ts";

/** From the first line of a stretch to the line after it. */
type Stretch = [first: number, next: number];

interface Version {
  hash: string;
  /** The lines that the model has been shown, in order. */
  shown: Stretch[];
}

const ALL: Stretch = [1, Infinity];

function isWhole(version: Version | undefined): boolean {
  return (
    version?.shown.reduce((reach, [first, next]) => (first <= reach ? Math.max(reach, next) : reach), 1) === Infinity
  );
}

/** Which version of each file the model has seen, and how much of it, by real path. */
export class SeenFiles {
  readonly #versions = new Map<string, Version>();
  /** Read since the latest reply was written, which therefore knows nothing of it. */
  readonly #news = new Set<string>();

  apply(event: SessionEvent): void {
    if (event.type === "reply_started") this.#news.clear();
    if (event.type === "call_ended") this.#take(event.result);
  }

  hashOf(path: string): string | undefined {
    return this.#versions.get(path)?.hash;
  }

  /** Whether the model had all of that version before it when it wrote its latest reply. */
  isKnownWhole(path: string): boolean {
    return isWhole(this.#versions.get(path)) && !this.#news.has(path);
  }

  #take({ seen, diff }: ToolResult): void {
    if (!seen) return;
    const { path, hash, lines } = seen;
    const before = this.#versions.get(path);
    if (!lines) {
      // The model's own change teaches it nothing of the rest.
      this.#versions.set(path, { hash, shown: diff?.isNew || isWhole(before) ? [ALL] : [] });
    } else if (before?.hash !== hash || !isWhole(before)) {
      const shown: Stretch[] = [...(before?.hash === hash ? before.shown : []), [lines.first, lines.next ?? Infinity]];
      this.#versions.set(path, { hash, shown: shown.sort(([a], [b]) => a - b) });
      this.#news.add(path);
    }
  }
}
