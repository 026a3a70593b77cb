import { BUILT_IN_THEMES } from "../../../term/theme.ts";
import type { Controller } from "../controller.ts";
import type { Choice } from "../view.ts";
import { choicesOf, choose, type SlashCommand } from "./command.ts";

async function listChoices({ environment }: Controller): Promise<Choice<string>[]> {
  const own = (await environment.listUserThemes()).map((name) => [name, "Your own"]);
  return choicesOf({ ...BUILT_IN_THEMES, ...Object.fromEntries(own) });
}

export const theme: SlashCommand = {
  name: "theme",
  aliases: ["themes"],
  args: "[NAME]",
  summary: "Choose the colours",
  complete: listChoices,
  async run(args, controller) {
    const current = controller.preferences.theme;
    let previews = Promise.resolve();
    // A broken theme is reported if it is chosen, not when it is passed over.
    const preview = (name: string): void => {
      previews = previews.then(() => controller.tryPreference("theme", name)).catch(() => {});
    };
    const chosen = await choose(controller, args, {
      title: "Theme",
      choices: await listChoices(controller),
      current,
      preview,
    });
    preview(current);
    await previews;
    if (!chosen) return;
    await controller.setPreference("theme", chosen);
    controller.view.show({ kind: "info", text: `The theme is now ${chosen}.` });
  },
};
