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
    const { editExternally } = await import("../../../term/external-editor.ts");
    // It stays the draft meanwhile, in case the editor fails or Tiller is told to end.
    if (view.draft !== text) view.draft = text;
    view.draft = await view.lend(() => editExternally(text));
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
