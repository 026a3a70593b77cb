/** The finished entries of a transcript, other than replies. */
import type { Content } from "../../protocol/content.ts";
import { describeEnd } from "../../protocol/describe.ts";
import type { Entry } from "../../protocol/state.ts";
import { sanitize } from "../../term/sanitize.ts";
import { callRows } from "./call-view.ts";
import { counted } from "./format.ts";
import { hanging, type Look } from "./layout.ts";

const PROMPT_LINES = 20;
const LONGEST_PROMPT_LINE = 2000;

export function entryRows(entry: Exclude<Entry, { kind: "reply" }>, look: Look): string[] {
  const { theme, width } = look;
  switch (entry.kind) {
    case "unsent":
    case "prompt":
      return promptRows(entry.content, look);
    case "call":
      return callRows(entry, look);
    case "retry":
      return hanging(theme.warning("↻ "), theme.muted(sanitize(entry.reason)), width);
    case "notice":
      return hanging(theme.warning("! "), sanitize(entry.text), width);
    case "end": {
      if (entry.outcome === "completed") return [];
      const paint = entry.outcome === "failed" ? theme.error : theme.warning;
      const sign = entry.outcome === "failed" ? "✗ " : "■ ";
      return hanging(paint(sign), paint(sanitize(describeEnd(entry.outcome, entry.reason))), width);
    }
  }
}

export const promptText = (content: Content[]): string =>
  content.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");

function promptRows(content: Content[], { theme, width }: Look): string[] {
  const lines = sanitize(promptText(content)).split("\n");
  const shown = lines.slice(0, PROMPT_LINES).map((line) => {
    return theme.bold(
      line.length > LONGEST_PROMPT_LINE ? `${line.slice(0, LONGEST_PROMPT_LINE).toWellFormed()}…` : line,
    );
  });
  if (lines.length > PROMPT_LINES) shown.push(theme.faint(`… ${counted(lines.length - PROMPT_LINES, "more line")}`));
  return hanging(theme.accent("❯ "), shown.join("\n"), width);
}
