/** `tiller trust`: shows what a project's config asks for, and asks whether to trust it. */
import { print } from "../frontends/print/output.ts";
import { reveal } from "../term/sanitize.ts";
import { loadConfig } from "../workspace/config.ts";
import { findPlaces } from "../workspace/places.ts";
import { trust } from "../workspace/trust.ts";
import { SetupError } from "../workspace/user-files.ts";
import { hasTerminal, loadDialogs, preferencesOf } from "./interactive.ts";

export async function runTrust(args: string[]): Promise<number> {
  if (args.length > 0)
    throw new SetupError('tiller trust takes no arguments. To start a prompt with "trust", put it in quotes.');
  const places = findPlaces(process.cwd());
  const { config, untrusted } = await loadConfig(places, false);
  await print(`${reveal(untrusted ?? "Nothing in this project waits for trust.")}\n`);
  if (!untrusted) return 0;
  if (!hasTerminal()) throw new SetupError("Trusting takes a terminal. --trust trusts for one run.");

  const choices = [
    { label: "Not now", value: false },
    { label: "Trust it", detail: "until it changes", value: true },
  ];
  if (!(await (await loadDialogs(preferencesOf(config, {}))).pick("Trust this config?", choices))) return 1;
  trust(places, untrusted);
  return 0;
}
