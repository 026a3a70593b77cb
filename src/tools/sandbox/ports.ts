/** Opens on the user's 127.0.0.1 each port that is listened on in the sandbox. It looks only while commands run. */
import { readFile } from "node:fs/promises";
import type { Network } from "./network.ts";

const LOOK_INTERVAL_MS = 200;
const MOST_PORTS = 16;
/** A row of /proc/net/tcp in the state LISTEN. */
const LISTENING = /^ *\d+: \w+:(\w{4}) \w+:0000 0A /gm;

type Tell = (news: string) => void;

export class PortForwarder {
  readonly #commands = new Set<{ tell: Tell }>();
  /** A port that was taken has no relay. */
  readonly #relays = new Map<number, Bun.Subprocess | undefined>();
  #lastSeen = new Set<number>();
  #timer?: Timer;
  /** Changes to the relays take turns. */
  #work = Promise.resolve();

  constructor(private readonly network: Network) {}

  /** For as long as one command runs. */
  forward(tell: Tell): AsyncDisposable {
    const command = { tell };
    this.#commands.add(command);
    this.#lookLater();
    return {
      [Symbol.asyncDispose]: () => {
        this.#commands.delete(command);
        return this.#look();
      },
    };
  }

  #lookLater(): void {
    clearTimeout(this.#timer);
    if (this.#commands.size > 0) this.#timer = setTimeout(() => this.#look(), LOOK_INTERVAL_MS);
  }

  #look(): Promise<void> {
    this.#work = this.#work.then(() => this.#update()).finally(() => this.#lookLater());
    return this.#work;
  }

  async #update(): Promise<void> {
    const ports = this.#commands.size > 0 ? await listeningPorts(this.network.pid) : new Set<number>();
    for (const [port, relay] of this.#relays) {
      if (ports.has(port)) continue;
      this.#relays.delete(port);
      relay?.kill("SIGKILL");
      await relay?.exited;
    }
    // Tests open many ports for a moment each, which nobody wants to visit.
    for (const port of ports.intersection(this.#lastSeen)) {
      if (!this.#relays.has(port) && this.#relays.size < MOST_PORTS) await this.#open(port);
    }
    this.#lastSeen = ports;
  }

  async #open(port: number): Promise<void> {
    // Binding would succeed beside a server on ::1, and take some of its visitors.
    const relay = (await listeningPorts("self")).has(port) ? undefined : this.#startRelay(port);
    this.#relays.set(port, relay);
    const news = relay
      ? `Port ${port} is forwarded from the sandbox while it listens: http://127.0.0.1:${port}`
      : `Port ${port} is taken outside the sandbox, so it is not forwarded. Use another to reach it from there.`;
    for (const { tell } of this.#commands) tell(news);
  }

  #startRelay(port: number): Bun.Subprocess | undefined {
    try {
      using listener = Bun.listen({ hostname: "127.0.0.1", port, exclusive: true, socket: { data() {} } });
      // Bun has it, though its types do not say so.
      const { fd } = listener as typeof listener & { fd: number };
      const argv = [...this.network.join, process.execPath, "__sandbox", "relay", String(port)];
      return Bun.spawn(argv, { cwd: "/", env: {}, detached: true, stdio: ["pipe", "ignore", "ignore", fd] });
    } catch {
      return undefined;
    }
  }
}

async function listeningPorts(pid: number | "self"): Promise<Set<number>> {
  // A kernel without IPv6 lacks half of these files.
  const read = (name: string): Promise<string> => readFile(`/proc/${pid}/net/${name}`, "latin1").catch(() => "");
  // Even an empty table takes the kernel milliseconds to write, and a count takes it none.
  const table = async (version: string): Promise<string> =>
    /^TCP6?: inuse [1-9]/m.test(await read(`sockstat${version}`)) ? read(`tcp${version}`) : "";
  const rows = (await Promise.all([table(""), table("6")])).join("").matchAll(LISTENING);
  return new Set(rows.map(([, port = ""]) => Number.parseInt(port, 16)));
}
