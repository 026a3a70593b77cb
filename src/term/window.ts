/** The terminal's window, beyond its text: background colour, focus, title, progress and notifications. */
import { sanitize } from "./sanitize.ts";
import type { Rgb } from "./theme.ts";
import type { Tty } from "./tty.ts";

export type Progress = "none" | "busy" | "paused";

/** Every terminal answers the second query, so its answer says that none to the first is coming. */
const ASK_BACKGROUND = "\x1b]11;?\x1b\\\x1b[c";
const PROGRESS_STATES = { busy: "3", paused: "4;100" };

const channel = (hex: string): number => Math.round((255 * Number.parseInt(hex, 16)) / (16 ** hex.length - 1));
const osc = (body: string): string => `\x1b]${body}\x07`;
const oneLine = (text: string): string => sanitize(text.slice(0, 200)).replaceAll("\n", " ");

export class TerminalWindow {
  background?: Rgb;
  /** Whether the terminal has said all that it will about its background. */
  hasAnswered = false;
  /** Undefined until the terminal reports a change. */
  #isFocused?: boolean;

  constructor(private readonly tty: Tty) {
    tty.setMode("focus", { on: "\x1b[?1004h", off: "\x1b[?1004l" });
    tty.write(ASK_BACKGROUND);
  }

  takeReply(sequence: string): void {
    const [, red, green = "", blue = ""] = /^\x1b\]11;rgba?:([\da-f]+)\/([\da-f]+)\/([\da-f]+)/i.exec(sequence) ?? [];
    if (red) this.background = [channel(red), channel(green), channel(blue)];
    this.hasAnswered ||= red !== undefined || sequence.endsWith("c");
    if (sequence === "\x1b[I" || sequence === "\x1b[O") this.#isFocused = sequence === "\x1b[I";
  }

  /** Without a title, the user's own comes back. */
  setTitle(title: string | undefined): void {
    if (title) this.tty.setMode("saved title", { on: "\x1b[22;2t", off: "\x1b[23;2t" });
    // Emptied first, for terminals that cannot restore one.
    this.tty.setMode("title", title ? { on: osc(`2;${oneLine(title)}`), off: osc("2;") } : undefined);
    if (!title) this.tty.setMode("saved title", undefined);
  }

  setProgress(progress: Progress): void {
    const isShown = progress !== "none" && showsProgress(process.env);
    this.tty.setMode(
      "progress",
      isShown ? { on: osc(`9;4;${PROGRESS_STATES[progress]}`), off: osc("9;4;0") } : undefined,
    );
  }

  /** Says nothing to a user who is known to be looking. */
  notify(message: string): void {
    if (this.#isFocused) return;
    const text = `Tiller: ${oneLine(message)}`;
    const { TERM, TERM_PROGRAM = "" } = process.env;
    if (TERM === "xterm-kitty") this.tty.write(osc(`99;;${text}`));
    else this.tty.write(/^(iTerm\.app|ghostty|WezTerm)$/.test(TERM_PROGRAM) ? osc(`9;${text}`) : "\x07");
  }
}

/** Other terminals may take the sequence for a notification. */
function showsProgress({
  TERM_PROGRAM,
  TERM_PROGRAM_VERSION = "0",
  WT_SESSION,
  VTE_VERSION,
}: NodeJS.ProcessEnv): boolean {
  const since = { ghostty: "1.2.0", "iTerm.app": "3.6.6" }[TERM_PROGRAM ?? ""];
  if (since) return TERM_PROGRAM_VERSION.localeCompare(since, "en", { numeric: true }) >= 0;
  return !TERM_PROGRAM && (Boolean(WT_SESSION) || Number(VTE_VERSION) >= 7900);
}
