/** Puts a session together from its parts, and keeps it for as long as a front end runs. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandHome } from "../core/paths.ts";
import type { RetryPolicy } from "../core/run-context.ts";
import { Session } from "../core/session.ts";
import type { SessionSetup } from "../core/session-setup.ts";
import type { Lease, Store } from "../core/store.ts";
import type { Tool } from "../core/tool.ts";
import { createPolicy } from "../policy/authorize.ts";
import { loadInstructions } from "../workspace/instructions.ts";
import type { Places } from "../workspace/places.ts";
import { describeProject } from "./project.ts";

const DEFAULT_RETRY: RetryPolicy = { attempts: 6, baseDelayMs: 500 };
const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 };
/** How long leaving may take. Whatever is open by then is closed by the session's next owner. */
const SHUTDOWN_DEADLINE_MS = 5000;

export interface SessionParts extends Pick<SessionSetup, "model" | "modelFor" | "mode" | "thinking" | "isAttended"> {
  places: Places;
  /** For commands. */
  env: Record<string, string>;
  retry?: Partial<RetryPolicy>;
  listModels(): Promise<string[]>;
}

export function openSession(
  store: Store,
  lease: Lease,
  { places, env, retry, listModels, ...rest }: SessionParts,
): Promise<Session> {
  let tools: Tool[] | undefined;
  return Session.open(store, lease, {
    ...rest,
    cwd: places.cwd,
    project: { ...describeProject(places, env), listModels },
    exists: (path) => existsSync(resolve(places.cwd, expandHome(path))),
    policy: createPolicy(places.projectRoot),
    retry: { ...DEFAULT_RETRY, ...retry },
    loadInstructions: () => loadInstructions(places),
    declarations: TOOL_DECLARATIONS,
    async loadTools() {
      tools ??= (await import("../tools/index.ts")).createTools({ ripgrepPath: RIPGREP_PATH, env });
      return tools;
    },
  });
}

/** `quit` aborts when a signal asks Tiller to end. Resolves with the exit code, once `close` has. */
export async function host(
  frontEnd: (quit: AbortSignal) => Promise<number>,
  close: () => Promise<void>,
): Promise<number> {
  const quit = new AbortController();
  let signalCode: number | undefined;
  for (const [name, number] of Object.entries(SIGNAL_NUMBERS)) {
    process.on(name, () => {
      signalCode ??= 128 + number;
      quit.abort();
      setTimeout(() => process.exit(signalCode), SHUTDOWN_DEADLINE_MS);
    });
  }
  try {
    const code = await frontEnd(quit.signal);
    return signalCode ?? code;
  } finally {
    await Promise.race([close(), Bun.sleep(SHUTDOWN_DEADLINE_MS)]);
  }
}
