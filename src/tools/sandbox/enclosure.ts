/** A sandbox that is set up, and all that happens around a program that runs in it. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Confinement } from "../../core/sandbox.ts";
import { signalGroup } from "../process/family.ts";
import { Tail } from "../process/output.ts";
import { finish, type Outcome, type Program, start, type Watch } from "../process/runner.ts";
import { type Backend, LEFT_PROCESSES, type Site } from "./backend.ts";
import { confinedEnvironment } from "./environment.ts";
import { Janitor } from "./janitor.ts";
import { type Layout, layOut } from "./layout.ts";
import { isTripped, undoTrips } from "./tripwires.ts";

const TRIPWIRE_INTERVAL_MS = 50;
const MAX_STDERR_BYTES = 16_000;
const SETUP_FAILURE = /^(?:bwrap|nsenter|sandbox-exec): .*/;

export interface ConfinedWatch extends Watch {
  /** A sentence for the user and the model, such as where a server can be reached. */
  onNews(news: string): void;
}

export interface ConfinedOutcome extends Outcome {
  /** A sentence for each protected path that had to be put back as it was. */
  undone: string[];
}

export class Enclosure {
  readonly name: string;
  readonly #janitor: Janitor;

  constructor(
    private readonly backend: Backend,
    private readonly site: Site,
  ) {
    this.name = backend.name;
    mkdirSync(site.temporaryFolder, { mode: 0o700 });
    this.#janitor = new Janitor(site);
  }

  /** The end of the program's stderr is passed on once it has ended, since the sandbox reports there too. */
  async run(program: Program, confinement: Confinement, watch: ConfinedWatch): Promise<ConfinedOutcome> {
    const caches = join(this.site.cacheFolder, "caches");
    const layout = this.#layOut(confinement, caches);
    const env = confinedEnvironment(program.env, caches);
    const child = start(await this.backend.confine({ ...program, env }, layout));

    const { tripwires } = layout;
    using _cleanedUpAfterACrash = this.#janitor.track({ session: child.id, tripwires });
    await using _forwarded = this.backend.forwardPorts?.(watch.onNews);
    const guard = setInterval(
      () => tripwires.some(isTripped) && signalGroup(child.id, "SIGKILL"),
      TRIPWIRE_INTERVAL_MS,
    );
    const stderr = new Tail(MAX_STDERR_BYTES);
    const finished = finish(child, { ...watch, onStderr: (bytes) => stderr.add(bytes) });
    const { ending, leftProcesses } = await finished.finally(() => clearInterval(guard));
    const newcomers = ((await confinement.findNewcomers?.()) ?? []).map((path) => ({ path }));
    const undone = undoTrips([...tripwires, ...newcomers]);

    const reports = stderr.bytes.toString();
    const [failure] = SETUP_FAILURE.exec(reports) ?? [];
    if (failure && undone.length === 0) throw new Error(failure);
    watch.onStderr(Buffer.from(reports.replace(LEFT_PROCESSES, "")));
    return { ending, leftProcesses: leftProcesses || reports.endsWith(LEFT_PROCESSES), undone };
  }

  hasOwnFolder(path: string): boolean {
    return this.backend.hasOwnFolder?.(path) ?? false;
  }

  async close(): Promise<void> {
    await Promise.all([this.backend.close?.(), this.#janitor.finish()]);
  }

  #layOut(confinement: Confinement, caches: string): Layout {
    const { temporaryFolder, cacheFolder } = this.site;
    // The user may clear their cache at any time.
    mkdirSync(caches, { recursive: true, mode: 0o700 });
    // Were one of these swapped for another, the next command would not be confined.
    const machinery = [temporaryFolder, cacheFolder, process.execPath, ...this.backend.programs];
    const own = confinement.writable.length > 0 ? [caches] : [];
    return layOut({ ...confinement, protected: [...confinement.protected, ...machinery] }, own);
  }
}
