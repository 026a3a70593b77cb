import { type Frame, stack } from "../../term/frame.ts";
import { clip } from "../../term/text.ts";
import type { TextEditor } from "../../term/text-editor.ts";
import type { Look } from "./layout.ts";

/** An editor behind a sign, with a hint while it is empty. */
export function field(editor: TextEditor, hint: string, look: Look, sign = look.theme.faint("› ")): Frame {
  const { theme, width, height, preferences } = look;
  const { rows, caret, hidden } = editor.render(width - 2, height, preferences.cursor === "drawn");
  const shown = rows.map((row, index) =>
    clip((index === 0 ? sign : "  ") + row + (editor.isEmpty ? theme.faint(hint) : ""), width),
  );
  const more = (arrow: string, count: number): string[] => (count ? [theme.faint(`  ${arrow} ${count} more`)] : []);
  return stack(
    more("↑", hidden.above),
    { rows: shown, caret: { ...caret, column: caret.column + 2 } },
    more("↓", hidden.below),
  );
}

/** The main editor, shaded as the prompts in the transcript are. */
export function promptBox(editor: TextEditor, hint: string, look: Look): Frame {
  const { theme } = look;
  const isShell = editor.startsWith("!");
  const { rows, caret } = field(editor, hint, look, (isShell ? theme.warning : theme.accent)("❯ "));
  return { rows: rows.map(theme.band), caret };
}
