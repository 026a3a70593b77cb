/** `tiller demo`: the real loop, tools and screen, on a throwaway project, with a scripted model. */
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { SqliteStore } from "../../store/sqlite-store.ts";
import { loadConfig } from "../../workspace/config.ts";
import { findPlaces } from "../../workspace/places.ts";
import { SetupError } from "../../workspace/user-files.ts";
import { host, openSession } from "../host.ts";
import { environmentOf, hasTerminal, preferencesOf, runInteractive } from "../interactive.ts";
import { PROJECT_FILES } from "./project.ts";
import { scriptedModel } from "./scripted-model.ts";

const PROMPT = "A test is failing. Find out why and fix it.";
const WORD_MS = 30;

export async function runDemo(args: string[]): Promise<number> {
  if (args.some((arg) => arg !== "--plain"))
    throw new SetupError('tiller demo takes only --plain. To start a prompt with "demo", put it in quotes.');
  const isInteractive = hasTerminal();
  const folder = mkdtempSync(join(tmpdir(), "tiller-demo-"));
  for (const [name, text] of Object.entries(PROJECT_FILES)) put(join(folder, "project", name), text);
  // Tiller's executable is also a Bun, so the demo's tests need nothing installed.
  put(join(folder, "bin/bun"), '#!/bin/sh\nBUN_BE_BUN=1 exec "$TILLER_EXECUTABLE" "$@"\n', 0o755);

  const places = findPlaces(join(folder, "project"));
  const store = await SqliteStore.open(join(folder, "data"));
  const model = scriptedModel(isInteractive ? WORD_MS : 0);
  const session = await openSession(store, await store.create(places.cwd), {
    places,
    model: model.ref,
    modelFor: () => model,
    listModels: async () => [model.ref],
    env: { PATH: `${join(folder, "bin")}:${process.env.PATH}`, HOME: folder, TILLER_EXECUTABLE: process.execPath },
    mode: isInteractive ? "default" : "bypassPermissions",
    thinking: "auto",
    isAttended: isInteractive,
  });

  const notices = ["This is a demo, in a temporary folder. The model is scripted: it needs no key and no network."];
  async function runFrontEnd(quit: AbortSignal): Promise<number> {
    const opening = { client: session, prompt: PROMPT, notices, quit };
    if (isInteractive) {
      // The user's look and keys apply, but the demo's history stays in its own folder.
      const own = { ...places, dataFolder: join(folder, "data") };
      const loaded = await loadConfig(own, false);
      const preferences = preferencesOf(loaded.config, { plain: args.length > 0 });
      return runInteractive({ ...opening, environment: environmentOf(own, loaded, preferences, []) });
    }
    await (await import("../../frontends/tui/unattended.ts")).printRun(opening);
    return model.hasFinishedPlan ? 0 : 1;
  }
  return host(runFrontEnd, () => session.close());
}

function put(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}
