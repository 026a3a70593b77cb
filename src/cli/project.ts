/** What front ends may ask about the working folder. The work is loaded on first use. */
import { existsSync } from "node:fs";
import type { Project } from "../protocol/client.ts";
import type { FileFinder } from "../tools/project/file-finder.ts";
import type { Places } from "../workspace/places.ts";

export function describeProject(
  { cwd, projectRoot }: Places,
  env: Record<string, string>,
): Omit<Project, "listModels"> {
  let finder: FileFinder | undefined;
  return {
    async findFiles(query, limit) {
      const { FileFinder } = await import("../tools/project/file-finder.ts");
      finder ??= new FileFinder({
        ripgrepPath: RIPGREP_PATH,
        env,
        cwd,
        isInRepository: existsSync(`${projectRoot}/.git`),
      });
      return finder.find(query, limit);
    },
    uncommittedChanges: async () => (await import("../tools/project/changes.ts")).uncommittedChanges(cwd, env),
  };
}
