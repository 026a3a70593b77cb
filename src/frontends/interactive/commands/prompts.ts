/** Commands that are a prompt written out in advance. */
import type { SlashCommand } from "./command.ts";

export const review: SlashCommand = {
  name: "review",
  args: "[WHAT]",
  summary: "Have the model review the uncommitted changes",
  needsIdle: true,
  run(args, controller) {
    const prompt = `Review ${args ? `this: ${args}` : "the uncommitted changes in this project, new files included."}

Read the changes, and enough of the code around them to judge them. Change no files. Look for bugs, lost data, \
security holes, missing tests and needless complexity, and report only what you have checked in the code. List the \
findings worst first, each with its path:line, what goes wrong and when, and the fix. If there are none, say so.`;
    controller.say(prompt, { steers: false, typed: `/review ${args}`.trim() });
  },
};

export const init: SlashCommand = {
  name: "init",
  args: "[NOTES]",
  summary: "Have the model write an AGENTS.md",
  needsIdle: true,
  run(args, controller) {
    const prompt = `Write an AGENTS.md in this project's root, for coding agents that are new to it.

First study the project: its README, manifests, CI, layout and any rules for other agents. Then write down, in under 60 \
lines, the commands to build, test (one test too) and lint, how the code is laid out, and the conventions and traps \
that reading one file would not show. Leave out general advice, and anything that you have not seen to be true. If \
the file exists, improve it and keep what its authors wrote.

${args}`;
    controller.say(prompt.trim(), { steers: false, typed: `/init ${args}`.trim() });
  },
};
