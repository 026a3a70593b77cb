/** `tiller [prompt]`: finds the session and the model, and hands the session to a front end. */
import { existsSync } from "node:fs";
import { isatty } from "node:tty";
import type { Model } from "../core/model.ts";
import type { Lease } from "../core/store.ts";
import type { Choice, Dialogs } from "../frontends/tui/setup-dialogs.ts";
import { createModel } from "../models/create-model.ts";
import { type SessionHeader, SessionInUseError, SqliteStore } from "../store/sqlite-store.ts";
import { loadConfig } from "../workspace/config.ts";
import { loadKeys } from "../workspace/keys.ts";
import { findPlaces } from "../workspace/places.ts";
import { SetupError } from "../workspace/user-files.ts";
import { host, openSession } from "./host.ts";
import type { Options } from "./options.ts";
import { readPrompt } from "./piped-input.ts";
import { childEnvironment, listProviders, modelsBeside, resolveEndpoint } from "./providers.ts";

export async function launch(options: Options): Promise<number> {
  const isInteractive = !options.print && !options.outputFormat && isatty(0) && isatty(1);
  const dialogs = isInteractive
    ? () => import("../frontends/tui/setup-dialogs.ts").then((each) => each.dialogs)
    : undefined;

  const here = findPlaces(process.cwd());
  const store = await SqliteStore.open(here.dataFolder);
  const resumed = await findSession(store, options, here.cwd);
  const places = resumed ? findPlaces(resumed.cwd) : here;
  const { config, notices } = await loadConfig(places, options.trust ?? false);

  const ref =
    options.model ??
    resumed?.model ??
    config.model ??
    (await (await import("./first-run.ts")).chooseModel(places, config, await dialogs?.()));
  const providers = listProviders(config, await loadKeys(places));
  const modelFor = (wanted: string): Model => createModel(resolveEndpoint(providers, wanted));
  const model = modelFor(ref).ref;
  const prompt = isInteractive ? options.prompt.join(" ") : await readPrompt(options.prompt);

  const lease =
    resumed && !options.forkSession
      ? await claim(store, resumed, dialogs)
      : await store.create(places.cwd, resumed?.id);
  const session = await openSession(store, lease, {
    places,
    model,
    modelFor,
    listModels: () => modelsBeside(providers, model),
    env: childEnvironment(providers),
    mode: options.permissionMode ?? "default",
    thinking: options.thinking ?? config.thinking ?? "auto",
    retry: config.retry,
    isAttended: isInteractive,
  });
  return host(session, async (quit) => {
    if (isInteractive)
      return (await import("../frontends/tui/app.ts")).runTui(session, { prompt, notices, quit, isResumable: true });
    const { runPrint } = await import("../frontends/print/print.ts");
    return runPrint(session, { prompt, notices, quit, format: options.outputFormat ?? "text" });
  });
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
