/**
 * Cleans up after a session's sandbox, even if Tiller got SIGKILL. One small shell is told what is running, a whole list
 * to a line, and acts on the last list when its input closes.
 */
import { endFamily } from "../process/family.ts";
import { send } from "../process/reaper.ts";
import type { Site } from "./backend.ts";
import { type Tripwire, undoTrips } from "./tripwires.ts";

const SCRIPT = `
unfinished=$(tail -n 1)
[ -z "$unfinished" ] || printf %s "$unfinished" | "$1" __sandbox tidy
rm -rf "$2" || { chmod -R u+rwx "$2"; rm -rf "$2"; }`;

interface Running {
  session: number;
  tripwires: Tripwire[];
}

export class Janitor {
  readonly #running = new Set<Running>();
  readonly #shell: Bun.Subprocess<"pipe", "ignore", "ignore">;

  constructor(site: Site) {
    this.#shell = Bun.spawn(["/bin/sh", "-c", SCRIPT, "tiller-janitor", process.execPath, site.temporaryFolder], {
      cwd: "/",
      env: { PATH: site.trustedPath },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
  }

  track(command: Running): Disposable {
    if (command.tripwires.length > 0) this.#running.add(command);
    this.#report();
    return { [Symbol.dispose]: () => this.#running.delete(command) && this.#report() };
  }

  async finish(): Promise<void> {
    await this.#shell.stdin.end();
    await this.#shell.exited;
  }

  #report(): void {
    const unfinished = this.#running.size > 0 ? JSON.stringify([...this.#running]) : "";
    void send(this.#shell.stdin, `${unfinished}\n`);
  }
}

/** What the shell starts Tiller again for, if commands were running. */
export async function tidy(unfinished: string): Promise<void> {
  const running: Running[] = JSON.parse(unfinished);
  for (const { session, tripwires } of running) {
    await endFamily(session);
    undoTrips(tripwires);
  }
}
