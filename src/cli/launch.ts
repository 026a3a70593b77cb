/** `tiller [prompt]`: finds the session and the model, and hands the session to a front end. */
import { existsSync } from "node:fs";
import type { Session } from "../core/session.ts";
import type { Lease } from "../core/store.ts";
import type { Choice, Dialogs } from "../frontends/interactive/view.ts";
import { createModel } from "../models/create-model.ts";
import { type SessionHeader, SessionInUseError, SqliteStore } from "../store/sqlite-store.ts";
import { loadConfig } from "../workspace/config.ts";
import type { Config } from "../workspace/config-schema.ts";
import { findPlaces, type Places } from "../workspace/places.ts";
import { SetupError } from "../workspace/user-files.ts";
import { host, openSession, type SessionParts } from "./host.ts";
import { environmentOf, hasTerminal, loadDialogs, preferencesOf, runInteractive } from "./interactive.ts";
import type { Options } from "./options.ts";
import { readPrompt } from "./piped-input.ts";
import {
  childEnvironment,
  loadProviders,
  modelsBeside,
  type Provider,
  providerOf,
  resolveEndpoint,
} from "./providers.ts";

export async function launch(options: Options): Promise<number> {
  const here = findPlaces(process.cwd());
  const store = await SqliteStore.open(here.dataFolder);
  const resumed = await findSession(store, options, here.cwd);
  const places = resumed ? findPlaces(resumed.cwd) : here;
  const loaded = await loadConfig(places, options.trust ?? false);
  const { config, notices } = loaded;

  const isInteractive = !options.print && !options.outputFormat && hasTerminal();
  const preferences = preferencesOf(config, options);
  const dialogs = isInteractive ? () => loadDialogs(preferences) : undefined;
  const { model, providers } = await findModel(
    options.model ?? resumed?.model ?? config.model,
    places,
    config,
    dialogs,
  );
  const prompt = isInteractive ? options.prompt.join(" ") : await readPrompt(options.prompt);

  const parts: SessionParts = {
    places,
    model,
    modelFor: (ref) => createModel(resolveEndpoint(providers, ref)),
    listModels: () => modelsBeside(providers, model),
    env: childEnvironment(providers),
    mode: options.permissionMode ?? "default",
    thinking: options.thinking ?? (resumed ? undefined : config.thinking),
    retry: config.retry,
    isAttended: isInteractive,
  };
  const lease =
    resumed && !options.forkSession
      ? await claim(store, resumed, dialogs)
      : await store.create(places.cwd, resumed?.id);
  let session = await openSession(store, lease, parts);
  const secrets = providers.flatMap((provider) => provider.apiKey ?? []);
  const recording =
    options.record === undefined
      ? undefined
      : await (await import("./record.ts")).startRecording(session, options.record, secrets);

  async function startOver(): Promise<Session> {
    const previous = session;
    const { model, thinking, mode } = (await previous.snapshot()).settings;
    session = await openSession(store, await store.create(places.cwd), { ...parts, model, thinking, mode });
    recording?.follow(session);
    await previous.close();
    return session;
  }

  async function runFrontEnd(quit: AbortSignal): Promise<number> {
    if (!isInteractive) {
      const { runPrint } = await import("../frontends/print/print.ts");
      return runPrint(session, { prompt, notices, quit, format: options.outputFormat ?? "text" });
    }
    const environment = { ...environmentOf(places, loaded, preferences, secrets), startOver, isResumable: true };
    return runInteractive({ client: session, environment, prompt, notices, quit });
  }
  return host(runFrontEnd, () => session.close().finally(() => recording?.stop()));
}

/** Asks for what is missing, where there is somebody to ask. */
async function findModel(
  wanted: string | undefined,
  places: Places,
  config: Config,
  dialogs?: () => Promise<Dialogs>,
): Promise<{ model: string; providers: Provider[] }> {
  const ref = wanted ?? (await (await import("./first-run.ts")).chooseModel(places, config, await dialogs?.()));
  let providers = await loadProviders(places, config);
  const provider = providerOf(providers, ref);
  if (provider.apiKeyEnv && !provider.apiKey && dialogs) {
    await (await import("./first-run.ts")).askForKey(places, provider, await dialogs());
    providers = await loadProviders(places, config);
  }
  return { model: createModel(resolveEndpoint(providers, ref)).ref, providers };
}

async function findSession(store: SqliteStore, options: Options, cwd: string): Promise<SessionHeader | undefined> {
  if (typeof options.resume === "string") {
    const [found, another] = options.resume ? await store.find(options.resume) : [];
    if (!found) throw new SetupError(`No session has an id that starts with "${options.resume}".`);
    if (another)
      throw new SetupError(`Several sessions have an id that starts with "${options.resume}". Give more of it.`);
    if (!existsSync(found.cwd)) throw new SetupError(`That session's folder, ${found.cwd}, no longer exists.`);
    return found;
  }
  if (!options.continue && !options.resume) {
    if (options.forkSession) throw new SetupError("--fork-session needs --continue or --resume.");
    return undefined;
  }
  const latest = await store.latest(cwd);
  if (!latest) throw new SetupError(`There is no session to continue in ${cwd}.`);
  return latest;
}

async function claim(store: SqliteStore, { id, cwd }: SessionHeader, dialogs?: () => Promise<Dialogs>): Promise<Lease> {
  try {
    return await store.claim(id);
  } catch (error) {
    if (!(error instanceof SessionInUseError)) throw error;
    const choices: Choice<{ copyOf?: string }>[] = [
      { label: "Fork it", detail: "go on in a copy", value: { copyOf: id } },
      { label: "Start a new session", value: {} },
    ];
    const choice = await (await dialogs?.())?.pick(error.message, choices);
    if (!choice) throw new SetupError(`${error.message} Add --fork-session to go on in a copy.`);
    return store.create(cwd, choice.copyOf);
  }
}
