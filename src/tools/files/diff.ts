/** What differs between two versions of a file, worked out from their bytes and in bounded time. */
import { structuredPatch } from "diff";
import type { FileDiff } from "../../protocol/content.ts";
import { cutLine } from "../results.ts";
import { decode } from "./encoding.ts";

const CONTEXT_LINES = 3;
/** After this, the diff shows all of the old text as removed and all of the new as added. */
const DIFF_TIMEOUT_MS = 250;

type Hunks = FileDiff["hunks"];

export function diffOf(path: string, before: Buffer | undefined, after: Buffer): FileDiff {
  const [oldText, newText] = [before ? decode(before).text : "", decode(after).text];
  const hunks = (oldText ? shortestHunks(oldText, newText) : undefined) ?? wholeHunks(oldText, newText);
  return { path, isNew: !before, hunks };
}

export const unifiedLines = ({ hunks }: FileDiff): string[] =>
  hunks.flatMap(({ oldStart, newStart, lines }) => [`@@ -${oldStart} +${newStart} @@`, ...lines.map(cutLine)]);

/** Such as "+3 -1". */
export function summarize({ hunks }: FileDiff): string {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  return ["+", "-"].map((sign) => sign + lines.filter((line) => line.startsWith(sign)).length).join(" ");
}

function shortestHunks(oldText: string, newText: string): Hunks | undefined {
  const options = { context: CONTEXT_LINES, timeout: DIFF_TIMEOUT_MS };
  return structuredPatch("", "", oldText, newText, "", "", options)?.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    // A backslash starts the remark on a missing final line end.
    lines: lines.filter((line) => !line.startsWith("\\")).map((line) => line.replace(/\r$/, "")),
  }));
}

function wholeHunks(oldText: string, newText: string): Hunks {
  const signed = (sign: string, text: string): string[] => linesOf(text).map((line) => sign + line);
  const lines = [...signed("-", oldText), ...signed("+", newText)];
  return lines.length ? [{ oldStart: 1, newStart: 1, lines }] : [];
}

const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);
