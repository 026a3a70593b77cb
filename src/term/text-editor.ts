/** A text field of several lines: pi-tui's editor without its borders and painted cursor, so that the real one shows. */
import type { Frame } from "./frame.ts";
import type { Input } from "./input.ts";
import { CURSOR_MARKER, Editor, FAKE_CURSOR_END, FAKE_CURSOR_START, type TUI } from "./pi-tui.ts";
import { sanitize } from "./sanitize.ts";
import { widthOf } from "./text.ts";

/** The editor cannot wrap a wide character in less. */
const NARROWEST = 4;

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
    this.#editor.disableSubmit = true;
  }

  /** With pastes unfolded. */
  get text(): string {
    return this.#editor.getExpandedText();
  }

  set text(text: string) {
    this.#editor.setText(sanitize(text));
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === "";
  }

  handle(input: Input): void {
    if (input.kind === "paste") this.#editor.handleInput(`\x1b[200~${sanitize(input.text)}\x1b[201~`);
    else this.#editor.handleInput(input.name === "shift+enter" ? "\n" : input.sequence);
  }

  /** Backslash and Enter make a new line in any terminal. Returns whether there was one before the caret. */
  continueLine(): boolean {
    const { line, col } = this.#editor.getCursor();
    if (this.#editor.getLines()[line]?.[col - 1] !== "\\") return false;
    this.#editor.handleInput("\x7f");
    this.#editor.handleInput("\n");
    return true;
  }

  /** Lets the up arrow bring `text` back. */
  remember(text: string): void {
    this.#editor.addToHistory(text);
  }

  render(width: number, windowRows: number): Required<Frame> {
    this.#window.rows = windowRows;
    const caret = { row: 0, column: 0 };
    const painted = this.#editor.render(Math.max(NARROWEST, width)).slice(1, -1);
    const rows = painted.map((marked, row) => {
      const [before = "", after] = marked
        .replace(FAKE_CURSOR_START, "")
        .replace(FAKE_CURSOR_END, "")
        .split(CURSOR_MARKER);
      if (after !== undefined) Object.assign(caret, { row, column: widthOf(before) });
      return (before + (after ?? "")).trimEnd();
    });
    return { rows, caret };
  }
}
