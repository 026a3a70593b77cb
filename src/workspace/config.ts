/** The user's config, then the project's, then the project's local one: later files win, key by key. */
import { join } from "node:path";
import { parseOnce } from "./checked-files.ts";
import type { Config } from "./config-schema.ts";
import type { Places } from "./places.ts";
import { readUserFile } from "./user-files.ts";

export interface LoadedConfig {
  config: Config;
  /** What was left out, and why. */
  notices: string[];
}

export const userConfigPath = (places: Places): string => join(places.configFolder, "config.yaml");

export async function loadConfig(places: Places, isTrusted: boolean): Promise<LoadedConfig> {
  let config = await readConfig(places, userConfigPath(places));
  const notices: string[] = [];
  for (const name of [".tiller/config.yaml", ".tiller/config.local.yaml"]) {
    const layer = await readConfig(places, join(places.projectRoot, name));
    // Providers decide where code and keys are sent, and a cloned repository can ship both files.
    const { providers, ...harmless } = layer;
    if (!isTrusted && providers) {
      notices.push(`The providers in ${name} are not used. Start with --trust to use them.`);
    }
    config = merge(config, isTrusted ? layer : harmless);
  }
  return { config, notices };
}

export async function saveUserSetting(places: Places, keys: string[], value: unknown): Promise<void> {
  const { setInYamlFile } = await import("./yaml-file.ts");
  await setInYamlFile(userConfigPath(places), keys, value);
}

async function readConfig(places: Places, path: string): Promise<Config> {
  const text = await readUserFile(path);
  if (text === undefined) return {};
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
