/** The smallest changes from one text to another. What the two share is left alone, and so keeps its bytes. */
import { diffArrays } from "diff";
import { characterStart } from "../results.ts";

/** Bounds the work. With more differing lines than this, all between the first and the last count as changed. */
const MAX_DIFFERING_LINES = 1000;

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** For each new line, the index of the old line that it is, or undefined. */
export function sharedLines(oldLines: string[], newLines: string[]): (number | undefined)[] {
  const runs = diffArrays(oldLines, newLines, { maxEditLength: MAX_DIFFERING_LINES });
  if (!runs) return newLines.map(() => undefined);
  let oldIndex = 0;
  return runs.flatMap(({ added, removed, value }) => {
    const indexes = value.map(() => (added ? undefined : oldIndex++));
    return removed ? [] : indexes;
  });
}

export function splicesBetween(before: string, after: string): Splice[] {
  const [oldLines, newLines] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const splices: Splice[] = [];
  let [oldIndex, newIndex, offset] = [0, 0, 0];
  const replaceUpTo = (oldEnd: number, newEnd: number): void => {
    const removed = oldLines.slice(oldIndex, oldEnd);
    for (const [oldText, newText] of pairUp(removed, newLines.slice(newIndex, newEnd))) {
      if (oldText !== newText) splices.push(narrowed(oldText, newText, offset));
      offset += oldText.length;
    }
    offset += oldLines[oldEnd]?.length ?? 0;
    [oldIndex, newIndex] = [oldEnd + 1, newEnd + 1];
  };
  sharedLines(oldLines, newLines).forEach((shared, index) => {
    if (shared !== undefined) replaceUpTo(shared, index);
  });
  replaceUpTo(oldLines.length, newLines.length);
  return splices;
}

/** Line by line where the counts agree, so that each changed line keeps its own line end. */
function pairUp(removed: string[], added: string[]): [string, string][] {
  if (removed.length !== added.length) return [[removed.join(""), added.join("")]];
  return removed.map((line, index) => [line, added[index] ?? ""]);
}

/** One splice, without what the two texts have in common at their start and end. */
function narrowed(oldText: string, newText: string, offset: number): Splice {
  const shorter = Math.min(oldText.length, newText.length);
  let head = 0;
  while (head < shorter && oldText[head] === newText[head]) head++;
  head = characterStart(oldText, head);
  let tail = 0;
  while (head + tail < shorter && oldText.at(-1 - tail) === newText.at(-1 - tail)) tail++;
  if (characterStart(oldText, oldText.length - tail) !== oldText.length - tail) tail--;
  return {
    start: offset + head,
    end: offset + oldText.length - tail,
    text: newText.slice(head, newText.length - tail),
  };
}
