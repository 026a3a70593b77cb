import type { FileDiff } from "../../protocol/content.ts";
import { reveal } from "../../term/sanitize.ts";
import { breakAt } from "../../term/text.ts";
import type { Look } from "./layout.ts";

/** Rows are made as they are asked for. Nothing in a line is hidden: it wraps, and control characters show as signs. */
export function* diffRows({ hunks }: FileDiff, { theme, width }: Look): Generator<string> {
  const last = hunks.at(-1);
  const digits = String(last ? Math.max(last.oldStart, last.newStart) + last.lines.length : 0).length;
  for (const [index, hunk] of hunks.entries()) {
    if (index > 0) yield theme.faint("⋮".padStart(digits));
    let [oldNumber, newNumber] = [hunk.oldStart, hunk.newStart];
    for (const line of hunk.lines) {
      const sign = line[0] ?? " ";
      const number = sign === "-" ? oldNumber : newNumber;
      if (sign !== "+") oldNumber++;
      if (sign !== "-") newNumber++;
      const paint = sign === "+" ? theme.added : sign === "-" ? theme.removed : theme.muted;
      for (const [part, row] of breakAt(reveal(line.slice(1)), Math.max(1, width - digits - 3)).entries()) {
        yield `${theme.faint(String(part === 0 ? number : "").padStart(digits))} ${paint(`${sign} ${row}`)}`;
      }
    }
  }
}
