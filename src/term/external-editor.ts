import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Opens `text` in the user's own editor, which needs the terminal, and resolves with what was saved. */
export async function editExternally(text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const folder = mkdtempSync(join(tmpdir(), "tiller-"));
  const file = join(folder, "message.md");
  try {
    writeFileSync(file, text);
    // Through a shell, as git does, since the variable may hold arguments.
    const child = Bun.spawn(["/bin/sh", "-c", `${editor} "$1"`, "sh", file], {
      stdio: ["inherit", "inherit", "inherit"],
    });
    const code = await child.exited;
    if (code !== 0)
      throw new Error(
        `${editor} ended with exit code ${code}, so the message is as it was. $EDITOR chooses the editor.`,
      );
    return (await Bun.file(file).text()).replace(/\r?\n$/, "");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
