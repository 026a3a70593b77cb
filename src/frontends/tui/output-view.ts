/** What a tool printed or returned, behind a bar that sets it apart from the answer. */
import { counted } from "../../protocol/describe.ts";
import type { CallState } from "../../protocol/state.ts";
import { sanitize } from "../../term/sanitize.ts";
import { breakAt, clip, wrap } from "../../term/text.ts";
import { hiddenNote, type Look } from "./layout.ts";

const quoted = (row: string, { theme, width }: Look): string => clip(`${theme.faint("│")} ${row}`, width);

/** Prose, such as the reason for a failure. */
export const messageRows = (text: string, look: Look): string[] =>
  wrap(look.theme.muted(sanitize(text)), Math.max(1, look.width - 2)).map((row) => quoted(row, look));

export function wholeOutput(text: string, look: Look): string[] {
  return linesOf(text)
    .flatMap((line) => breakAt(settled(line), Math.max(1, look.width - 2)))
    .map((row) => quoted(look.theme.muted(row), look));
}

/** The last lines, where a command's verdict usually is. `lineEnds` counts those of a whole of which `text` is the end. */
export function endOfOutput(text: string, maxRows: number, look: Look, lineEnds?: CallState["lineEnds"]): string[] {
  const lines = linesOf(text);
  const earlier = lineEnds ? lineEnds.count - (text.split("\n").length - 1) : 0;
  // One hidden line would take as much room to mention as to show.
  const shown = lines.slice(lines.length + earlier === maxRows + 1 ? 0 : -maxRows);
  const hidden = earlier + lines.length - shown.length;
  const amount = `${lineEnds?.isExact === false ? "at least " : ""}${counted(hidden, "earlier line")}`;
  const rows = shown.map((line) => look.theme.muted(clip(settled(line), look.width)));
  return (hidden > 0 ? [hiddenNote(amount, look), ...rows] : rows).map((row) => quoted(row, look));
}

function linesOf(text: string): string[] {
  const trimmed = text.trimEnd();
  return trimmed ? trimmed.split("\n") : [];
}

/** A progress bar returns to the start of its line to draw itself again, so only its latest state counts. */
function settled(line: string): string {
  const latest = line.split("\r").findLast((state) => Bun.stripANSI(state).trim());
  return sanitize(latest ?? "").replaceAll("\n", " ");
}
