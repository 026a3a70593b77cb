/** The commands that only the terminal interface has. */
import type { SlashCommand } from "../interactive/commands/command.ts";
import { COMMANDS } from "../interactive/commands/index.ts";
import type { Controller } from "../interactive/controller.ts";
import type { Choice } from "../interactive/view.ts";
import type { Composer } from "./composer.ts";
import type { Overlays } from "./overlays.ts";

export function commandsOf(composer: Composer, overlays: Overlays): SlashCommand[] {
  return [
    ...COMMANDS,
    { name: "transcript", summary: "Open the whole transcript, with search", run: () => overlays.openPager() },
    {
      name: "fullscreen",
      summary: "Turn fullscreen mode on or off",
      run: (_, controller) => controller.setPreference("fullscreen", !controller.preferences.fullscreen),
    },
    {
      name: "history",
      args: "[TEXT]",
      summary: "Search what you have sent in this project",
      async run(query, controller) {
        const found = await searchHistory(query, controller, overlays);
        if (found) composer.editor.text = found;
      },
    },
    {
      name: "unfold",
      args: "TEXT",
      summary: "Open a folded paste for editing",
      run(text) {
        composer.editor.text = text;
      },
    },
  ];
}

async function searchHistory(
  query: string,
  { environment }: Controller,
  overlays: Overlays,
): Promise<string | undefined> {
  const entries = (await environment.loadHistory()).map((text) => ({
    label: text,
    value: text,
    folded: text.toLowerCase(),
  }));
  // The latest match first, as in a shell, rather than the best.
  const filter = (words: string): Choice<string>[] => {
    const wanted = words.toLowerCase().split(/\s+/);
    return entries.filter(({ folded }) => wanted.every((word) => folded.includes(word)));
  };
  return overlays.pick("History", entries, { query, filter });
}
