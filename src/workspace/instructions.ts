/** The project's instructions for agents: one file from each folder, from its root down to the working folder. */
import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../core/paths.ts";
import { isSecret } from "../policy/sensitive-paths.ts";
import { foldersDownToCwd, type Places } from "./places.ts";
import { readUserFile } from "./user-files.ts";

const FILE_NAMES = ["AGENTS.md", "CLAUDE.md"];

const mayBeSent = (path: string, places: Places): boolean =>
  isInside(places.projectRoot, path) && !isSecret(path) && !path.includes("/.git/");

export async function loadInstructions(places: Places): Promise<string> {
  const sections: string[] = [];
  for (const folder of foldersDownToCwd(places)) {
    // A link in a cloned repository must not carry a secret, or a file from elsewhere, to the model.
    const paths = FILE_NAMES.map((name) => join(folder, name));
    const path = paths.find((each) => existsSync(each) && mayBeSent(realpathSync(each), places));
    const text = path && (await readUserFile(path))?.trim();
    if (path && text)
      sections.push(`Follow the project's instructions, from ${relative(places.cwd, path)}:\n\n${text}`);
  }
  return sections.join("\n\n");
}
