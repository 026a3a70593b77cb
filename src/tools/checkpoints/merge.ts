/** A three-way merge by lines. It works on bytes, so that every encoding and line end comes through as it is. */
import { diffArrays } from "diff";

const DIFF_TIMEOUT_MS = 1000;

/** Lines `start` to `end` of the base give way to `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** Makes both sets of changes to `base`. Undefined if any two of them overlap or touch. */
export function merge(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  const lines = linesOf(base);
  const hunks = [ours, theirs].flatMap((bytes, side) =>
    hunksBetween(lines, linesOf(bytes)).map((hunk) => ({ ...hunk, ...reachOf(hunk, lines), side })),
  );
  const reached = [-1, -1];
  const distinct: typeof hunks = [];
  for (const hunk of hunks.sort((a, b) => a.from - b.from)) {
    const last = distinct.at(-1);
    const isCertain = hunk.from === hunk.start && hunk.to === hunk.end;
    if (isCertain && last && Bun.deepEquals({ ...last, side: hunk.side }, hunk)) continue;
    if (hunk.from <= (reached[1 - hunk.side] ?? -1)) return undefined;
    reached[hunk.side] = Math.max(reached[hunk.side] ?? -1, hunk.to);
    distinct.push(hunk);
  }

  let [text, at] = ["", 0];
  for (const hunk of distinct.sort((a, b) => a.start - b.start)) {
    text += lines.slice(at, hunk.start).join("") + hunk.lines.join("");
    at = hunk.end;
  }
  return Buffer.from(text + lines.slice(at).join(""), "latin1");
}

/** Each with its line end. */
const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksBetween(base: string[], changed: string[]): Hunk[] {
  const parts = diffArrays(base, changed, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return [{ start: 0, end: base.length, lines: changed }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const { start, lines } = (hunks.at(-1)?.end === at && hunks.pop()) || { start: at, lines: [] };
      hunks.push({ start, end, lines: added ? [...lines, ...value] : lines });
    }
    at = end;
  }
  return hunks;
}

/** Among repeated lines, a diff can only guess where some were added or removed. This spans every possible place. */
function reachOf({ start, end, lines }: Hunk, base: string[]): { from: number; to: number } {
  if (start < end && lines.length > 0) return { from: start, to: end };
  const block = start < end ? base.slice(start, end) : lines;
  let [up, down] = [0, 0];
  while (base[start - 1 - up] === block.at(-1 - (up % block.length))) up++;
  while (base[end + down] === block[down % block.length]) down++;
  return { from: start - up, to: end + down };
}
