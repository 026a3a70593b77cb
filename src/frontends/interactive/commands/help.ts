import type { SlashCommand } from "./command.ts";

export const help: SlashCommand = {
  name: "help",
  aliases: ["?"],
  summary: "List the commands",
  async run(_, { view, loadCommands }) {
    const rows = (await loadCommands()).map(({ name, args, summary }): [string, string] => [
      `/${name} ${args ?? ""}`.trim(),
      summary,
    ]);
    rows.push(["@PATH", "Attach a file"], ["!COMMAND", "Run it, and show the model. With !! it stays private"]);
    view.show({ kind: "table", title: "Commands", rows });
  },
};

export const keys: SlashCommand = {
  name: "keys",
  aliases: ["keybindings", "hotkeys"],
  summary: "List the keys",
  run: (_, { view }) => view.show({ kind: "table", title: "Keys", rows: view.listKeys() }),
};
