/** The interactive front end: it folds the session's updates, draws them, and turns keys into commands. */
import { version } from "../../../package.json";
import type { Command, SessionClient } from "../../protocol/client.ts";
import { messageOf } from "../../protocol/describe.ts";
import { DEFAULT_PREFERENCES } from "../../protocol/preferences.ts";
import { reduce } from "../../protocol/reduce.ts";
import type { SessionState } from "../../protocol/state.ts";
import { type Frame, stack } from "../../term/frame.ts";
import type { Input } from "../../term/input.ts";
import { type Program, type Scene, Screen } from "../../term/screen.ts";
import { TextEditor } from "../../term/text-editor.ts";
import { colourDepth, createTheme } from "../../term/theme.ts";
import type { Size } from "../../term/tty.ts";
import { entryRows, promptText } from "./entry-view.ts";
import { oneLine, shortPath } from "./format.ts";
import type { Look } from "./layout.ts";
import { promptBox } from "./prompt-box.ts";
import { QuestionDialog } from "./question-dialog.ts";
import { footerRow, SPINNER_STEP_MS, waitingRows, workingRows } from "./status.ts";
import { TranscriptPrinter } from "./transcript-printer.ts";

const SECOND_PRESS_MS = 2000;

export interface TuiOptions {
  prompt: string;
  notices: string[];
  quit: AbortSignal;
  isResumable: boolean;
}

export async function runTui(client: SessionClient, options: TuiOptions): Promise<number> {
  await new App(client, await client.snapshot(), options.notices).run(options);
  return 0;
}

class App implements Program {
  readonly #theme = createTheme("auto", colourDepth(process.env));
  readonly #editor = new TextEditor();
  readonly #screen = new Screen(this);
  readonly #leaving = new AbortController();
  readonly #transcript: TranscriptPrinter;
  #dialog?: QuestionDialog;
  #isGreeted = false;
  #typedAt = 0;
  #exitArmedUntil = 0;

  constructor(
    private readonly client: SessionClient,
    private state: SessionState,
    private readonly notices: string[],
  ) {
    this.#transcript = new TranscriptPrinter(state);
  }

  async run({ prompt, quit, isResumable }: TuiOptions): Promise<void> {
    try {
      this.#screen.draw();
      if (prompt.trim()) this.#prompt(prompt);
      for await (const updates of this.client.follow(this.state.seq, AbortSignal.any([quit, this.#leaving.signal]))) {
        this.state = updates.reduce(reduce, this.state);
        this.#screen.invalidate();
      }
      await this.client.send({ type: "cancel" });
      this.state = await this.client.snapshot();
      this.#screen.draw();
    } finally {
      this.#screen.close(this.#farewell(isResumable));
    }
  }

  hangUp(): void {
    this.#leaving.abort();
  }

  handle(input: Input): void {
    const name = input.kind === "key" ? input.name : "paste";
    if (name === "escape" || name === "ctrl+c") this.#interrupt(name);
    else if (name === "ctrl+z") this.#screen.suspend();
    else if (this.#dialog?.handle(input)) return;
    else if (name === "ctrl+d" && this.#editor.isEmpty) this.#leaving.abort();
    else if (name === "enter") this.#submit();
    else {
      this.#editor.handle(input);
      this.#typedAt = Date.now();
    }
  }

  render({ columns, rows }: Size): Scene {
    const look: Look = {
      theme: this.#theme,
      width: columns,
      height: rows,
      cwd: this.state.cwd,
      now: Date.now(),
      preferences: DEFAULT_PREFERENCES,
      keyFor: () => "ctrl+o",
    };
    const greeting = this.#isGreeted
      ? []
      : [`${look.theme.heading("Tiller")} ${look.theme.muted(`${version} · ${oneLine(shortPath(look.cwd))}`)}`];
    this.#isGreeted = true;
    const notices = this.notices.splice(0).flatMap((text) => ["", ...entryRows({ kind: "notice", text }, look)]);
    const finished = [...greeting, ...notices].concat(this.#transcript.advance(this.state, look));
    this.#followQuestions();
    if (this.state.run || look.now < this.#exitArmedUntil) this.#screen.invalidate(SPINNER_STEP_MS);
    return { finished, live: this.#liveArea(look) };
  }

  #liveArea(look: Look): Frame {
    const { state } = this;
    const footer =
      look.now < this.#exitArmedUntil ? look.theme.warning("  Press ctrl+c again to exit") : footerRow(state, look);
    const box = stack([""], promptBox(this.#editor, state.run ? "Queue a message" : "Ask for a change", look));
    if (!this.#dialog) {
      return stack(this.#transcript.live(state, look), workingRows(state, look), waitingRows(state, look), box, [
        "",
        footer,
      ]);
    }
    const draft = this.#editor.isEmpty || this.#dialog.isAskingWhy ? { rows: [] } : box;
    return stack([""], this.#dialog.render(look, look.height - draft.rows.length - 4), draft, ["", footer]);
  }

  #followQuestions(): void {
    const [question] = this.state.questions;
    if (question?.id === this.#dialog?.question.id) return;
    this.#dialog =
      question &&
      new QuestionDialog(question, this.#editor, this.#typedAt, (answer) => {
        this.#send({ type: "answer", questionId: question.id, answer });
      });
  }

  /** Esc and Ctrl+C close the innermost thing. Ctrl+C goes on to clear the draft, and then to exit. */
  #interrupt(key: "escape" | "ctrl+c"): void {
    if (this.#dialog) this.#dialog.dismiss();
    else if (this.state.run || this.state.waiting.length > 0) this.#cancel();
    else if (key === "escape") return;
    else if (!this.#editor.isEmpty) this.#clearDraft();
    else if (Date.now() < this.#exitArmedUntil) this.#leaving.abort();
    else this.#exitArmedUntil = Date.now() + SECOND_PRESS_MS;
  }

  #cancel(): void {
    this.#send({ type: "cancel" });
    this.#giveBack(this.state.waiting.map(({ content }) => promptText(content)));
  }

  #clearDraft(): void {
    this.#editor.remember(this.#editor.text);
    this.#editor.text = "";
  }

  #giveBack(texts: string[]): void {
    if (texts.length > 0) this.#editor.text = [...texts, this.#editor.text].filter(Boolean).join("\n");
  }

  #submit(): void {
    if (this.#editor.continueLine()) return;
    const text = this.#editor.text.trim();
    this.#clearDraft();
    if (text === "/exit" || text === "/quit") this.#leaving.abort();
    else if (text) this.#prompt(text);
  }

  #prompt(text: string): void {
    this.#send({ type: "prompt", runId: crypto.randomUUID(), content: [{ type: "text", text }] }, () =>
      this.#giveBack([text]),
    );
  }

  #send(command: Command, onRefused?: () => void): void {
    this.client.send(command).catch((error) => {
      this.notices.push(messageOf(error));
      onRefused?.();
      this.#screen.invalidate();
    });
  }

  #farewell(isResumable: boolean): string[] {
    const { muted } = this.#theme;
    const draft = this.#editor.isEmpty ? [] : ["", muted("Not sent:"), ...this.#editor.text.split("\n")];
    const resume =
      isResumable && this.state.transcript
        ? ["", muted(`Resume with: tiller --resume ${this.client.sessionId.slice(0, 8)}`)]
        : [];
    return [...draft, ...resume];
  }
}
