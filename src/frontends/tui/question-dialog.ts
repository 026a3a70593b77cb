/**
 * Asks whether a call may run, and shows all of what it would do. Keys that were meant for the editor must never
 * answer it, so it takes keys only after a pause, and typing on gives the pause back to the editor.
 */
import type { Access, Answer, Grant, Question } from "../../protocol/permissions.ts";
import { type Frame, stack } from "../../term/frame.ts";
import type { Input } from "../../term/input.ts";
import { reveal } from "../../term/sanitize.ts";
import { breakAt, wrap } from "../../term/text.ts";
import { TextEditor } from "../../term/text-editor.ts";
import { diffRows } from "./diff-view.ts";
import { shortPath } from "./format.ts";
import type { Look } from "./layout.ts";
import { promptBox } from "./prompt-box.ts";

const OPENING_PAUSE_MS = 300;
const TYPING_PAUSE_MS = 1000;

const OFFERS: Record<Grant["kind"], string> = {
  command: "Allow this exact command for this session",
  edits: "Allow edits inside the project for this session",
  read: "Allow reading it for this session",
};

interface Option {
  key: string;
  label: string;
  choice: Answer["choice"];
}

export class QuestionDialog {
  readonly #options: Option[];
  #readyAt: number;
  /** With a draft in the editor nothing is selected, so that Enter cannot approve by accident. */
  #selected?: number;
  #scroll = 0;
  #pageRows = 1;
  #body?: { width: number; rows: string[] };
  #reason?: TextEditor;

  constructor(
    readonly question: Question,
    private readonly draft: { isEmpty: boolean },
    typedAt: number,
    private readonly onAnswer: (answer: Answer) => void,
  ) {
    this.#readyAt = Math.max(Date.now() + OPENING_PAUSE_MS, draft.isEmpty ? 0 : typedAt + TYPING_PAUSE_MS);
    this.#selected = draft.isEmpty ? 0 : undefined;
    this.#options = [
      { key: "1", label: "Allow once", choice: "once" },
      ...(question.offer ? [{ key: "2", label: OFFERS[question.offer.kind], choice: "session" } as const] : []),
      { key: "3", label: "Refuse, and say why if you like", choice: "refuse" },
    ];
  }

  get isAskingWhy(): boolean {
    return this.#reason !== undefined;
  }

  /** Closes the innermost thing: the reason, or else the question, which is then refused. */
  dismiss(): void {
    if (this.#reason) this.#reason = undefined;
    else this.onAnswer({ choice: "refuse" });
  }

  /** Returns false for input that belongs to the editor. */
  handle(input: Input): boolean {
    const name = input.kind === "key" ? (input.text ?? input.name) : "paste";
    if (this.#reason) {
      if (name === "enter") this.onAnswer({ choice: "refuse", reason: this.#reason.text.trim() || undefined });
      else this.#reason.handle(input);
      return true;
    }
    if (this.#move(name)) return true;

    const isReady = Date.now() >= this.#readyAt;
    const option =
      name === "enter" ? this.#options[this.#selected ?? -1] : this.#options.find(({ key }) => key === name);
    if (option && isReady) {
      if (option.choice === "refuse") this.#reason = new TextEditor();
      else this.onAnswer({ choice: option.choice });
      return true;
    }
    if (name === "enter" ? !isReady : /^[123]$/.test(name) && this.draft.isEmpty) return true;
    this.#readyAt = Date.now() + TYPING_PAUSE_MS;
    this.#selected = undefined;
    return false;
  }

  /** `height` is the most rows that it may take. */
  render(look: Look, height: number): Frame {
    const { theme } = look;
    const inner = { ...look, width: Math.max(1, look.width - 2) };
    const { access, why } = this.question;
    const title = wrap(
      `${theme.bold(titleOf(access, look.cwd))}${why ? ` ${theme.warning(reveal(why))}` : ""}`,
      inner.width,
    );
    const controls = this.#reason
      ? stack([theme.muted("Refuse: enter sends, esc goes back")], promptBox(this.#reason, "Why, if you like", inner))
      : stack(this.#optionRows(inner));
    const body = this.#visibleBody(inner, height - title.length - controls.rows.length - 2);
    const { rows, caret } = stack(title, body.length > 0 ? ["", ...body] : [], [""], controls);
    return {
      rows: rows.map((row) => `${theme.warning("┃")} ${row}`),
      caret: caret && { ...caret, column: caret.column + 2 },
    };
  }

  #move(name: string): boolean {
    const count = this.#options.length;
    if (name === "up") this.#selected = ((this.#selected ?? 0) + count - 1) % count;
    else if (name === "down") this.#selected = ((this.#selected ?? -1) + 1) % count;
    else if (name === "pageUp") this.#scroll -= this.#pageRows;
    else if (name === "pageDown") this.#scroll += this.#pageRows;
    else return false;
    return true;
  }

  #optionRows({ theme, now }: Look): string[] {
    const isReady = now >= this.#readyAt;
    const rows = this.#options.map(({ key, label }, index) => {
      if (!isReady) return theme.faint(`  ${key}. ${label}`);
      return index === this.#selected ? theme.accent(`❯ ${key}. ${label}`) : `  ${key}. ${label}`;
    });
    const keys = this.#options.map(({ key }) => key).join(", ");
    return [...rows, theme.faint(isReady ? `Press ${keys}, or esc to refuse` : "…")];
  }

  #visibleBody(look: Look, height: number): string[] {
    if (this.#body?.width !== look.width) this.#body = { width: look.width, rows: bodyOf(this.question.access, look) };
    const { rows } = this.#body;
    if (rows.length <= Math.max(1, height)) return rows;
    this.#pageRows = Math.max(1, height - 1);
    this.#scroll = Math.max(0, Math.min(this.#scroll, rows.length - this.#pageRows));
    const end = this.#scroll + this.#pageRows;
    const position = `Rows ${this.#scroll + 1}–${end} of ${rows.length}: PgUp and PgDn scroll`;
    return [...rows.slice(this.#scroll, end), look.theme.warning(position)];
  }
}

function titleOf(access: Access, cwd: string): string {
  const show = (path: string): string => reveal(shortPath(path, cwd)).replaceAll("\n", "␊");
  switch (access.kind) {
    case "read":
      return `Read ${show(access.path)}?`;
    case "write":
      return `${access.diff.isNew ? "Create" : "Change"} ${show(access.path)}?`;
    case "execute":
      return access.cwd === cwd ? "Run this command?" : `Run this command in ${show(access.cwd)}?`;
  }
}

function bodyOf(access: Access, look: Look): string[] {
  switch (access.kind) {
    case "read":
      return [];
    case "write":
      return [...diffRows(access.diff, look)];
    case "execute":
      return reveal(access.command)
        .split("\n")
        .flatMap((line) => breakAt(line, look.width));
  }
}
