/** Questions that come before there is a session. Each has the terminal to itself, and leaves nothing behind. */
import type { Frame } from "../../term/frame.ts";
import type { Input } from "../../term/input.ts";
import { sanitize } from "../../term/sanitize.ts";
import { Screen } from "../../term/screen.ts";
import { wrap } from "../../term/text.ts";
import { colourDepth, createTheme } from "../../term/theme.ts";
import type { Size } from "../../term/tty.ts";
import { oneLine } from "./format.ts";

export interface Choice<T> {
  label: string;
  detail?: string;
  value: T;
}

const theme = createTheme("auto", colourDepth(process.env));

/** Resolves with nothing if the user backs out. */
function ask<T>(render: (size: Size) => Frame, handle: (input: Input) => T | undefined): Promise<T | undefined> {
  return new Promise((resolve) => {
    const finish = (value?: T): void => {
      process.off("SIGTERM", backOut).off("SIGHUP", backOut).off("SIGINT", backOut);
      screen.close();
      resolve(value);
    };
    const backOut = (): void => finish();
    const screen = new Screen({
      render: (size) => ({ finished: [], live: render(size) }),
      handle(input) {
        if (input.kind === "key" && ["escape", "ctrl+c", "ctrl+d"].includes(input.name)) return finish();
        const value = handle(input);
        if (value !== undefined) finish(value);
      },
      hangUp: backOut,
    });
    process.on("SIGTERM", backOut).on("SIGHUP", backOut).on("SIGINT", backOut);
    screen.draw();
  });
}

function pick<T>(title: string, choices: Choice<T>[]): Promise<T | undefined> {
  let selected = 0;
  const render = ({ columns, rows }: Size): Frame => {
    const heading = wrap(theme.bold(sanitize(title)), columns);
    const room = Math.max(1, rows - heading.length - 4);
    const first = Math.max(0, selected - room + 1);
    const list = choices.map(({ label, detail }, index) => {
      const text = `${index + 1}. ${oneLine(label)}`;
      return `${index === selected ? theme.accent(`❯ ${text}`) : `  ${text}`}  ${theme.muted(oneLine(detail ?? ""))}`;
    });
    return {
      rows: [
        ...heading,
        "",
        ...list.slice(first, first + room),
        "",
        theme.faint("↑↓ and enter, or a number · esc to leave"),
      ],
    };
  };
  return ask(render, (input) => {
    if (input.kind === "paste") return undefined;
    if (input.name === "up") selected = (selected + choices.length - 1) % choices.length;
    if (input.name === "down") selected = (selected + 1) % choices.length;
    return choices[input.name === "enter" ? selected : Number(input.text) - 1]?.value;
  });
}

function askSecret(title: string, note: string): Promise<string | undefined> {
  let secret = "";
  const render = ({ columns }: Size): Frame => {
    const heading = [...wrap(theme.bold(title), columns), ...wrap(theme.muted(sanitize(note)), columns), ""];
    const dots = "•".repeat(Math.min(secret.length, Math.max(0, columns - 3)));
    return { rows: [...heading, theme.accent("❯ ") + dots], caret: { row: heading.length, column: 2 + dots.length } };
  };
  return ask(render, (input) => {
    // Keys are printable ASCII: anything else came along with the paste.
    secret += sanitize(input.text ?? "").replace(/[^!-~]/g, "");
    if (input.kind === "paste") return undefined;
    if (input.name === "backspace") secret = secret.slice(0, -1);
    if (input.name === "ctrl+u") secret = "";
    return input.name === "enter" && secret ? secret : undefined;
  });
}

export const dialogs = { pick, askSecret };
export type Dialogs = typeof dialogs;
