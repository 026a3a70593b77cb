import type { Frame } from "../../term/frame.ts";
import type { TextEditor } from "../../term/text-editor.ts";
import type { Look } from "./layout.ts";

/** An editor behind the prompt sign, with a hint while it is empty. */
export function promptBox(editor: TextEditor, hint: string, { theme, width, height }: Look): Frame {
  const { rows, caret } = editor.render(width - 2, height);
  const shown = editor.isEmpty ? [theme.faint(hint)] : rows;
  return {
    rows: shown.map((row, index) => (index === 0 ? theme.accent("❯ ") : "  ") + row),
    caret: { row: caret.row, column: caret.column + 2 },
  };
}
