/** The user's config, then the project's, then the project's local one: later files win, key by key. */
import { join } from "node:path";
import { parseOnce } from "./checked-files.ts";
import type { Config } from "./config-schema.ts";
import type { Places } from "./places.ts";
import { readUserFile } from "./user-files.ts";

export interface LoadedConfig {
  config: Config;
  /** Those that exist. */
  files: string[];
  /** What was left out, and why. */
  notices: string[];
}

export const userConfigPath = (places: Places): string => join(places.configFolder, "config.yaml");

export async function loadConfig(places: Places, isTrusted: boolean): Promise<LoadedConfig> {
  const own = await readConfig(places, userConfigPath(places));
  let config = own ?? {};
  const files = own ? [userConfigPath(places)] : [];
  const notices: string[] = [];
  for (const name of [".tiller/config.yaml", ".tiller/config.local.yaml"]) {
    const layer = await readConfig(places, join(places.projectRoot, name));
    if (!layer) continue;
    files.push(join(places.projectRoot, name));
    // A cloned repository can ship both files, and these decide where code goes and what a key press approves.
    const { providers, keys, ...harmless } = layer;
    if (!isTrusted && (providers || keys)) {
      notices.push(`The providers and keys in ${name} are not used. Start with --trust to use them.`);
    }
    config = merge(config, isTrusted ? layer : harmless);
  }
  return { config, files, notices };
}

export async function saveUserSetting(places: Places, keys: string[], value: unknown): Promise<void> {
  const { setInYamlFile } = await import("./yaml-file.ts");
  await setInYamlFile(userConfigPath(places), keys, value);
}

async function readConfig(places: Places, path: string): Promise<Config | undefined> {
  const text = await readUserFile(path);
  if (text === undefined) return undefined;
  return parseOnce(places, path, text, async () => {
    const [{ parseYaml }, { Config }] = await Promise.all([import("./yaml-file.ts"), import("./config-schema.ts")]);
    return parseYaml(path, text, Config);
  });
}

const isMapping = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function merge<T extends object>(base: T, layer: T): T {
  const merged = new Map<string, unknown>(Object.entries(base));
  for (const [key, value] of Object.entries(layer)) {
    const earlier = merged.get(key);
    merged.set(key, isMapping(earlier) && isMapping(value) ? merge(earlier, value) : (value ?? earlier));
  }
  return Object.fromEntries(merged) as T;
}
