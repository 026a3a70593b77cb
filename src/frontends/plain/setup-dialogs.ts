/** Questions that come before there is a session, in plain lines. */
import type { Input } from "../../term/input.ts";
import { askBeforeSession, editSecret } from "../interactive/setup.ts";
import type { Dialogs } from "../interactive/view.ts";
import { LineTerminal } from "./line-terminal.ts";
import { CHOICE_PROMPT, menuLines } from "./words.ts";

type Handler<T> = (input: Input, isEnter: boolean, terminal: LineTerminal, finish: (value?: T) => void) => void;

function ask<T>(lines: string[], prompt: string, handle: Handler<T>): Promise<T | undefined> {
  return askBeforeSession<T>((finish) => {
    const onInput = (input: Input): void => {
      const name = input.kind === "key" ? input.name : "paste";
      if (["escape", "ctrl+c", "ctrl+d"].includes(name)) finish();
      else handle(input, name === "enter", terminal, finish);
    };
    const terminal = new LineTerminal(onInput, () => finish());
    terminal.print(lines, prompt);
    return terminal;
  });
}

export const dialogs: Dialogs = {
  pick: (title, choices) =>
    ask(menuLines(title, choices), CHOICE_PROMPT, (input, isEnter, terminal, finish) => {
      if (!isEnter) return terminal.edit(input);
      const line = terminal.take().trim();
      const choice = choices[Number(line) - 1];
      if (choice || !line) finish(choice?.value);
      else terminal.print([`The numbers go from 1 to ${choices.length}.`]);
    }),

  askSecret(title, note) {
    let secret = "";
    return ask([`${title}. It will not be shown.`, note], "Key: ", (input, isEnter, _, finish) => {
      secret = editSecret(secret, input);
      if (isEnter && secret) finish(secret);
    });
  },
};
