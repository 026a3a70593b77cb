/** Users' own themes: one file each, in the `themes` folder beside their config. */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import * as z from "zod";
import { BUILT_IN_THEMES, SHADE_ROLES, TEXT_ROLES, type ThemeDefinition } from "../term/themes/built-in.ts";
import { TERMINAL_COLOURS } from "../term/themes/colours.ts";
import type { Places } from "./places.ts";
import { readUserFile, SetupError } from "./user-files.ts";
import { parseYaml } from "./yaml-file.ts";

/** YAML would take the colour in `accent: #f80` for a comment, and leave the role as it was without a word. */
const UNQUOTED_COLOUR = /(?<=^[ \t]*["']?\w+["']?[ \t]*:[ \t]+)#\w+/gm;

const error = "expected a colour such as #ff8800, or one of the terminal's own, such as red or brightBlue";
const Colour = z.string({ error }).regex(new RegExp(`^(#([\\da-fA-F]{3}){1,2}|${TERMINAL_COLOURS.join("|")})$`), error);

const ThemeFile = z
  .strictObject({
    base: z.enum(Object.keys(BUILT_IN_THEMES)),
    ...Object.fromEntries([...TEXT_ROLES, ...SHADE_ROLES].map((role) => [role, Colour])),
  })
  .partial() as z.ZodType<ThemeDefinition>;

const folderOf = ({ configFolder }: Places): string => join(configFolder, "themes");

export async function listUserThemes(places: Places): Promise<string[]> {
  const cwd = folderOf(places);
  const files = existsSync(cwd) ? await readdir(cwd) : [];
  return files
    .filter((file) => file.endsWith(".yaml"))
    .map((file) => basename(file, ".yaml"))
    .sort();
}

/** A theme that is missing or has a mistake is a `SetupError`, which says what to mend. */
export async function loadUserTheme(places: Places, name: string): Promise<ThemeDefinition> {
  const path = join(folderOf(places), `${name}.yaml`);
  const names = await listUserThemes(places);
  const text = names.includes(name) ? await readUserFile(path) : undefined;
  if (text !== undefined) return parseYaml(path, text.replace(UNQUOTED_COLOUR, '"$&"'), ThemeFile);
  const choices = [...Object.keys(BUILT_IN_THEMES), ...names].join(", ");
  throw new SetupError(`There is no theme named "${name}". Write ${path}, or choose one of: ${choices}.`);
}
