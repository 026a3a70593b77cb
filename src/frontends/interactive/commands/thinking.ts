import { THINKING_LEVELS, type ThinkingLevel } from "../../../protocol/settings.ts";
import { choicesOf, choose, type SlashCommand } from "./command.ts";

const LEVELS = choicesOf({
  auto: "the model's own default",
  off: "as little as the model allows",
  low: "quick",
  medium: "balanced",
  high: "thorough",
  xhigh: "very thorough",
  max: "as much as the model can",
} satisfies Record<ThinkingLevel, string>);

export const thinking: SlashCommand = {
  name: "thinking",
  aliases: ["effort"],
  args: "[LEVEL]",
  summary: "Set how much the model reasons",
  needsIdle: true,
  complete: () => LEVELS,
  async run(args, controller) {
    const chosen = await choose(controller, args, {
      title: "Thinking",
      choices: LEVELS,
      current: controller.state.settings.thinking,
    });
    const level = THINKING_LEVELS.find((each) => each === chosen);
    if (!level) return;
    await controller.client.send({ type: "configure", thinking: level });
    controller.view.show({ kind: "info", text: `Thinking is now ${level}.` });
  },
};
