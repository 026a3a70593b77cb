/** A standalone master has the last word on an application, since a driver whose application is killed can exit with 0. */
import { once } from "node:events";
import { connect } from "node:net";
import { messageOf } from "../../protocol/describe.ts";
import type { SparkTarget } from "../../workspace/schemas/spark.ts";
import { type Cluster, type ClusterParts, NotStarted, type Sighting } from "../cluster.ts";
import { at, request, requestJson } from "../http.ts";

const CONNECT_MS = 5000;

interface Application {
  id: string;
  name: string;
  state: string;
}

interface MasterState {
  aliveworkers: number;
  activeapps: Application[];
  completedapps: Application[];
}

export async function askMaster(url: string, caFile?: string): Promise<MasterState> {
  const state = await requestJson<MasterState>(at(url, "json/"), { caFile });
  if (!Array.isArray(state?.activeapps)) throw new Error(`${url} is not the page of a Spark master.`);
  return state;
}

/** A driver would try for a minute, with the job's code running. In a container, the address may mean another machine. */
export async function reachMaster({ master = "", image }: SparkTarget): Promise<void> {
  if (image || !master.startsWith("spark://")) return;
  const attempts = master
    .slice("spark://".length)
    .split(",")
    .map(async (address) => {
      const { hostname, port } = new URL(`spark://${address}`);
      const socket = connect(Number(port), hostname.replace(/^\[|\]$/g, ""));
      await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_MS) }).finally(() => socket.destroy());
    });
  await Promise.any(attempts).catch(() => Promise.reject(new Error(`Nothing answers at ${master}.`)));
}

export class UnderMaster implements Cluster {
  constructor(
    private readonly url: string,
    private readonly driver: Cluster,
    private readonly parts: ClusterParts,
  ) {}

  async submit(signal: AbortSignal): Promise<void> {
    await this.#ours()
      .then(() => reachMaster(this.parts.plan.target))
      .catch((error) => Promise.reject(new NotStarted(messageOf(error), true)));
    await this.driver.submit(signal);
  }

  async look(): Promise<Sighting> {
    const driver = await this.driver.look();
    if (driver.kind === "active") return driver;
    const { active, completed } = await this.#ours();
    if (active.length > 0) return { kind: "active" };
    const bad = completed.find(({ state }) => state !== "FINISHED");
    if (!bad) return driver;
    const summary = `the master reports ${bad.id} as ${bad.state}`;
    return { kind: "ended", outcome: bad.state === "KILLED" ? "killed" : "failed", summary };
  }

  async kill(): Promise<void> {
    // The master goes first, so that it records a kill. Whatever it answers, the driver is ended.
    await this.#killAtMaster().catch(() => {});
    await this.driver.kill();
  }

  async tidy(): Promise<void> {
    await this.driver.tidy?.();
  }

  async #killAtMaster(): Promise<void> {
    for (const { id } of (await this.#ours()).active) {
      const body = new URLSearchParams({ id, terminate: "true" });
      await request(at(this.url, "app/kill/"), { method: "POST", body, caFile: this.parts.plan.target.caFile });
    }
  }

  async #ours(): Promise<{ active: Application[]; completed: Application[] }> {
    const { plan, log } = this.parts;
    const { activeapps, completedapps } = await askMaster(this.url, plan.target.caFile);
    const isOurs = ({ id, name }: Application): boolean => name === plan.name || log.appIds.has(id);
    return { active: activeapps.filter(isOurs), completed: completedapps.filter(isOurs) };
  }
}
