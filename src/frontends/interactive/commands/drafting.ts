/** Commands that help to write a message. What they make goes back to the user, unsent. */
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SlashCommand } from "./command.ts";

export const editor: SlashCommand = {
  name: "editor",
  args: "[TEXT]",
  summary: "Write the message in $EDITOR",
  async run(text, { view }) {
    let edited = text;
    try {
      const { editExternally } = await import("../../../term/external-editor.ts");
      edited = await view.lend(() => editExternally(text));
    } finally {
      view.giveBack(edited);
    }
  },
};

export const paste: SlashCommand = {
  name: "paste",
  summary: "Attach the image on the clipboard",
  async run(_, { view }) {
    const image = await (await import("../../../term/clipboard.ts")).readClipboardImage();
    if (!image) throw new Error("There is no image on the clipboard.");
    const path = join(mkdtempSync(join(tmpdir(), "tiller-")), "clipboard.png");
    await Bun.write(path, image);
    view.insert(/\s/.test(path) ? `"${path}"` : path);
  },
};
