/**
 * A text field of several lines: pi-tui's editor without its borders, painted cursor and key bindings. A large paste
 * folds into a marker.
 */
import type { Frame } from "./frame.ts";
import type { Input } from "./input.ts";
import { CURSOR_MARKER, Editor, FAKE_CURSOR_END, FAKE_CURSOR_START, type TUI } from "./pi-tui.ts";
import { sanitize } from "./sanitize.ts";
import { widthOf } from "./text.ts";

/** The editor cannot wrap a wide character in less. */
const NARROWEST = 4;
/** The editor would turn a tab into spaces, so it gets this noncharacter in its place. */
const TAB = "\ufdd0";

/** Each edit, and a key that makes pi-tui's editor do it. */
const EDITS = {
  newline: "\n",
  up: "\x1b[A",
  down: "\x1b[B",
  left: "\x1b[D",
  right: "\x1b[C",
  "word-left": "\x1bb",
  "word-right": "\x1bf",
  "line-start": "\x01",
  "line-end": "\x05",
  "delete-left": "\x7f",
  "delete-right": "\x1b[3~",
  "cut-word-left": "\x17",
  "cut-word-right": "\x1bd",
  "cut-to-start": "\x15",
  "cut-to-end": "\x0b",
  yank: "\x19",
  "yank-earlier": "\x1by",
  "undo-edit": "\x1f",
};

const isEdit = (action: string): action is keyof typeof EDITS => Object.hasOwn(EDITS, action);
const forEditor = (text: string): string => sanitize(text.replaceAll("\t", TAB));

export class TextEditor {
  readonly #window = { rows: 24 };
  readonly #editor: Editor;

  constructor() {
    const plain = (text: string): string => text;
    const selectList = {
      selectedPrefix: plain,
      selectedText: plain,
      description: plain,
      scrollInfo: plain,
      noMatch: plain,
    };
    const host = { requestRender() {}, terminal: this.#window } as unknown as TUI;
    this.#editor = new Editor(host, { borderColor: plain, selectList });
    this.#editor.focused = true;
  }

  /** With pastes unfolded. Setting it can be undone. */
  get text(): string {
    return this.#editor.getExpandedText().replaceAll(TAB, "\t");
  }

  set text(text: string) {
    this.#editor.setText(forEditor(text));
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === "";
  }

  startsWith(prefix: string): boolean {
    return this.#editor.getText().trimStart().startsWith(prefix);
  }

  get hasFoldedPaste(): boolean {
    return this.#editor.getText() !== this.#editor.getExpandedText();
  }

  /** The caret's line up to the caret, and whether that is all that there is. */
  get beforeCaret(): { text: string; isAll: boolean } {
    const [{ line, col }, lines] = [this.#editor.getCursor(), this.#editor.getLines()];
    const text = lines[line]?.slice(0, col) ?? "";
    return { text, isAll: lines.length === 1 && text === lines[0] };
  }

  /** Does `action` if that is an edit, or else types what the input holds. Returns whether it did either. */
  handle(action: string | undefined, input?: Input): boolean {
    if (action && isEdit(action)) this.#editor.handleInput(EDITS[action]);
    else if (input?.kind === "paste") this.#editor.handleInput(`\x1b[200~${forEditor(input.text)}\x1b[201~`);
    else if (input?.text) this.#editor.handleInput(sanitize(input.text));
    else return false;
    return true;
  }

  /** Puts `text` in the place of the `length` UTF-16 units before the caret. */
  replaceBeforeCaret(length: number, text: string): void {
    const start = Math.max(0, this.#editor.getCursor().col - length);
    while (this.#editor.getCursor().col > start) this.#editor.handleInput(EDITS["delete-left"]);
    this.#editor.insertTextAtCursor(forEditor(text));
  }

  /** Lets the up arrow bring `text` back. */
  remember(text: string): void {
    this.#editor.addToHistory(forEditor(text));
  }

  /** A text taller than a third of the window scrolls, and `hidden` counts the rows out of sight. */
  render(
    width: number,
    windowRows: number,
    isDrawn: boolean,
  ): Required<Frame> & { hidden: { above: number; below: number } } {
    this.#window.rows = windowRows;
    const caret = { row: 0, column: 0, isDrawn };
    const painted = this.#editor.render(Math.max(NARROWEST, width));
    const [above = 0, below = 0] = [painted.shift(), painted.pop()].map((border) =>
      Number(/\d+/.exec(border ?? "")?.[0] ?? 0),
    );
    const rows = painted.map((marked, row) => {
      const clean = marked
        .replace(FAKE_CURSOR_START, isDrawn ? "\x1b[7m" : "")
        .replace(FAKE_CURSOR_END, isDrawn ? "\x1b[27m" : "")
        .replaceAll(TAB, "⇥");
      const [before = "", after] = clean.split(CURSOR_MARKER);
      if (after !== undefined) Object.assign(caret, { row, column: widthOf(before) });
      return (before + (after ?? "")).trimEnd();
    });
    return { rows, caret, hidden: { above, below } };
  }
}
