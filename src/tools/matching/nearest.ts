/** After a miss, finds the lines that the model most likely meant, so that its next try can copy them. */
import { excerpt, numberedLine } from "../results.ts";
import type { PlainText } from "./plain-text.ts";

const MAX_LINES_SHOWN = 40;
const WORD = /[\p{L}\p{N}_]+/gu;
const GUTTER = /^\s*\d+│/m;

/** Sentences to add to the error, or nothing if the file has no word of `oldText`. */
export function describeNearest(file: PlainText, oldText: string): string {
  const hint = GUTTER.test(oldText) ? " Leave out the line numbers and bars: they are not in the file." : "";
  const [fileLines, oldLines] = [file.lines(), oldText.trim().split("\n")];
  const start = likeliestStart(fileLines, oldLines);
  if (start === undefined) return hint;
  const first = Math.max(0, start - 1);
  const shown = fileLines.slice(first, start + oldLines.length + 1);
  const numbered = shown.map((line, index) => numberedLine(first + index + 1, line));
  return `${hint} The nearest text is:\n${excerpt(numbered, MAX_LINES_SHOWN)}`;
}

/** Each word of the file that the old text has too votes for the start that would line the two up. */
function likeliestStart(fileLines: string[], oldLines: string[]): number | undefined {
  const lineOfWord = new Map(oldLines.flatMap((text, line) => [...wordsOf(text)].map((word) => [word, line] as const)));
  const votes = new Map<number, number>();
  let [best, most]: [number | undefined, number] = [undefined, 0];
  fileLines.forEach((text, line) => {
    for (const word of wordsOf(text)) {
      const oldLine = lineOfWord.get(word);
      if (oldLine === undefined) continue;
      const start = line - oldLine;
      const total = (votes.get(start) ?? 0) + word.length;
      votes.set(start, total);
      if (total > most) [best, most] = [start, total];
    }
  });
  return best;
}

const wordsOf = (line: string): Set<string> => new Set(line.match(WORD));
