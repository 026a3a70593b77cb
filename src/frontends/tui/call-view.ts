/** A tool call: one row that says what and how it went, and under it a little of its output or its diff. */
import { subjectOf } from "../../protocol/describe.ts";
import type { ToolResult } from "../../protocol/events.ts";
import { type CallState, countChanges, textOf } from "../../protocol/state.ts";
import { sanitize } from "../../term/sanitize.ts";
import { clip, widthOf, wrap } from "../../term/text.ts";
import { diffRows } from "./diff-view.ts";
import { counted, formatDuration, oneLine, shortPath } from "./format.ts";
import type { Look } from "./layout.ts";

const OUTPUT_ROWS = 5;
const DIFF_ROWS = 24;
const LONGEST_SUBJECT = 1000;

/** Each state has its own sign, so none is told by colour alone. */
const MARKS = {
  waiting: ["○", "faint"],
  running: ["●", "accent"],
  ok: ["✓", "success"],
  error: ["✗", "error"],
  refused: ["⊘", "warning"],
  interrupted: ["■", "warning"],
} as const;

export function callRows(state: CallState, look: Look): string[] {
  const { call, result, startedAt, output } = state;
  const status = result?.status ?? (startedAt === undefined ? "waiting" : "running");
  const body = result ? resultRows(call.name, result, look) : outputRows(output.text, look, false);
  return [headRow(status, call.name, call.input, remarks(state, look), look), ...body];
}

export function headRow(status: keyof typeof MARKS, name: string, input: string, after: string[], look: Look): string {
  const { theme, width, cwd } = look;
  const [sign, role] = MARKS[status];
  const title = oneLine(name).replace(/^./, (letter) => letter.toUpperCase());
  const start = `${theme[role](sign)} ${theme.bold(title)} `;
  const end = theme.muted(after.map((remark) => ` · ${remark}`).join(""));
  const subject = oneLine(shortPath(subjectOf(input).slice(0, LONGEST_SUBJECT), cwd));
  const room = Math.max(Math.ceil(width / 3), width - widthOf(start) - widthOf(end));
  return clip((start + clip(subject, room)).trimEnd() + end, width);
}

function remarks({ result, startedAt, endedAt }: CallState, { now }: Look): string[] {
  const changes = result?.diff && countChanges(result.diff);
  const summary = changes ? `+${changes.added} −${changes.removed}` : oneLine(result?.summary ?? "");
  const duration = startedAt === undefined ? 0 : (endedAt ?? now) - startedAt;
  const state = result?.status === "refused" || (result?.status === "interrupted" && !summary) ? result.status : "";
  return [state, summary, duration >= 1000 ? formatDuration(duration) : ""].filter(Boolean);
}

function resultRows(name: string, result: ToolResult, look: Look): string[] {
  if (result.diff) {
    const rows = [...diffRows(result.diff, { ...look, width: look.width - 2 }).take(DIFF_ROWS + 1)];
    if (rows.length > DIFF_ROWS) rows[DIFF_ROWS] = look.theme.faint("… and more");
    return rows.map((row) => `  ${row}`);
  }
  if (name.toLowerCase() === "bash" && result.shellCwd) return outputRows(textOf(result.content), look, true);
  if (result.status !== "error") return [];
  const [firstLine = ""] = sanitize(textOf(result.content)).split("\n", 1);
  return wrap(look.theme.error(firstLine), Math.max(1, look.width - 4))
    .slice(0, OUTPUT_ROWS)
    .map((row) => quoted(row, look));
}

/** The end of the output, where a command's verdict usually is. */
function outputRows(text: string, look: Look, isWhole: boolean): string[] {
  const { theme } = look;
  const clean = sanitize(text).trimEnd();
  const lines = clean ? clean.split("\n") : [];
  const hidden = lines.length - OUTPUT_ROWS;
  const rows = lines.slice(-OUTPUT_ROWS).map(theme.muted);
  if (hidden > 0 && isWhole) rows.unshift(theme.faint(`… ${counted(hidden, "earlier line")}`));
  return rows.map((row) => quoted(row, look));
}

const quoted = (row: string, { theme, width }: Look): string => clip(`  ${theme.faint("│")} ${row}`, width);
