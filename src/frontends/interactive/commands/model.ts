import type { Controller } from "../controller.ts";
import type { Choice } from "../view.ts";
import type { SlashCommand } from "./command.ts";

const providerOf = (ref: string): string => ref.slice(0, ref.indexOf("/") + 1);

async function listChoices({ client }: Controller): Promise<Choice<string>[]> {
  return (await client.project.listModels()).map((ref) => ({ label: ref, value: ref }));
}

export const model: SlashCommand = {
  name: "model",
  aliases: ["models"],
  args: "[ID]",
  summary: "Switch to another of this provider's models",
  needsIdle: true,
  complete: listChoices,
  async run(args, controller) {
    const { client, view, state } = controller;
    const [current, choices] = [state.settings.model, await listChoices(controller)];
    const wanted = args || (await view.pick("Model", choices, { current }));
    if (!wanted) return;
    const provider = providerOf(current);
    const ref = wanted.startsWith(provider) ? wanted : provider + wanted;
    const isListed = choices.some((choice) => choice.value === ref);
    // An id may hold a slash, but then it has to be listed or written out, or it could be meant as another provider's.
    if (/\s/.test(wanted) || (!isListed && wanted.includes("/") && ref !== wanted)) {
      throw new Error(`Write the model as ${provider}ID. For another provider, start Tiller with --model.`);
    }
    await client.send({ type: "configure", model: ref });
    view.show({
      kind: "info",
      text: `The model is now ${ref}.${isListed ? "" : " It is not one that Tiller knows of."}`,
    });
  },
};
