/** A task as one row, and the notice of its end. Each state has its own sign, so none is told by colour alone. */
import type { Entry, SessionState } from "../../protocol/state.ts";
import { isOpen, kindOf, shortTitle, standingOf } from "../../protocol/task-states.ts";
import type { Task } from "../../protocol/tasks.ts";
import { clip, linked, widthOf } from "../../term/text.ts";
import { oneLine } from "../interactive/format.ts";
import { timeOf } from "../interactive/task-words.ts";
import { type Detail, indented, type Look } from "./layout.ts";
import { endOfOutput, messageRows, wholeOutput } from "./output-view.ts";

const OUTPUT_ROWS = 3;
const BAR_COLUMNS = { least: 6, most: 24 };
const MOST_BARS = 3;

const MARKS = {
  queued: ["○", "faint"],
  running: ["●", "accent"],
  stopping: ["◐", "warning"],
  succeeded: ["✓", "success"],
  failed: ["✗", "error"],
  killed: ["■", "warning"],
  lost: ["?", "warning"],
} as const;

export function taskHead(task: Task, { theme, width, now }: Look): string {
  const [sign, role] = MARKS[task.status];
  const kind = oneLine(kindOf(task)).replace(/^./, (letter) => letter.toUpperCase());
  const start = `${theme[role](sign)} ${theme.bold(kind)} ${theme.muted(task.id)} `;
  const end = theme.muted([oneLine(standingOf(task)), timeOf(task, now)].map((each) => each && ` · ${each}`).join(""));
  const room = Math.max(Math.ceil(width / 4), width - widthOf(start) - widthOf(end));
  return clip(start + clip(oneLine(shortTitle(task)), room) + end, width);
}

/** A bar, what it counts, and a link to more. Nothing for a task that reports no progress. */
export function progressRow({ progress }: Task, { theme, width }: Look): string[] {
  if (!progress) return [];
  const { label, done, total } = progress;
  const url = URL.parse(progress.link ?? "");
  const link = url && /^https?:$/.test(url.protocol) ? ` · ${linked(theme.link(url.href), url)}` : "";
  const words = theme.muted(oneLine(label)) + link;
  // The bar gives way first, since a link that is cut cannot be copied.
  const size = Math.min(BAR_COLUMNS.most, Math.max(BAR_COLUMNS.least, width - widthOf(words) - 1));
  const filled = Math.max(0, Math.min(size, Math.floor((size * done) / total)));
  const bar = total > 0 ? `${theme.accent("━".repeat(filled))}${theme.faint("─".repeat(size - filled))} ` : "";
  return [clip(bar + words, width)];
}

/** Above the editor, for as long as they run. */
export function progressRows({ tasks }: SessionState, look: Look): string[] {
  const shown = tasks.filter((task) => isOpen(task) && task.progress).slice(0, Math.min(MOST_BARS, look.height >> 3));
  const rows = shown.flatMap((task) => [
    taskHead(task, look),
    ...indented(2, look, (inner) => progressRow(task, inner)),
  ]);
  return rows.length > 0 ? ["", ...rows] : [];
}

export function taskEndRows(
  { task, output }: Extract<Entry, { kind: "task" }>,
  look: Look,
  { isFull }: Detail,
): string[] {
  const body = (inner: Look): string[] => {
    if (isFull) return wholeOutput(output, inner);
    if (task.kind !== "agent") return endOfOutput(output, OUTPUT_ROWS, inner);
    // The notes in brackets are for the model.
    const answer = output.split(/^\[/m, 1)[0]?.trim();
    return answer ? messageRows(answer, inner).slice(0, OUTPUT_ROWS) : [];
  };
  return [taskHead(task, look), ...indented(2, look, body)];
}
