/** `spark-submit` as a child of the supervisor. The driver ends with the supervisor, so a later one finds nothing of it. */
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { messageOf } from "../../protocol/describe.ts";
import { endFamily } from "../../tools/process/family.ts";
import { type Child, finish, start } from "../../tools/process/runner.ts";
import type { SparkTarget } from "../../workspace/schemas/spark.ts";
import { type Cluster, type ClusterParts, endOfExit, NotStarted, type Sighting } from "../cluster.ts";
import { isOneMachine, masterOf, OUTPUT_VARIABLE, type Plan } from "../plan.ts";

/** For Spark to tell its master and delete its scratch files, before all of it is killed. */
const SHUTDOWN_MS = 10_000;
/** Spark would otherwise open its ports, which take no password, to the network. */
const LOOPBACK = { SPARK_LOCAL_IP: "127.0.0.1" };

export const INSTALL_SPARK =
  'Install Spark, as with "pip install pyspark" or "conda install -c conda-forge pyspark", and Java 17 or 21.';

export const INSTALL_JAVA =
  'Install Java 17 or 21, as with "conda install -c conda-forge openjdk=17", or set JAVA_HOME.';

export function findSubmit({ submit, env: own }: SparkTarget, inherited: Record<string, string>): string | null {
  const { PATH = "", SPARK_HOME } = { ...inherited, ...own };
  return Bun.which(submit ?? (SPARK_HOME ? join(SPARK_HOME, "bin/spark-submit") : "spark-submit"), { PATH });
}

/** A `spark-submit` from pip or conda works only with the Python that it was installed beside. */
export function withItsPython(submit: string, env: Record<string, string>): Record<string, string> {
  const folder = dirname(submit);
  const hasOwn = ["find_spark_home.py", "python3"].every((name) => existsSync(join(folder, name)));
  return hasOwn ? { ...env, PATH: [folder, env.PATH].filter(Boolean).join(delimiter) } : env;
}

/** The driver stays with whoever submits, so that its end is the application's. */
export function submitArguments({ name, target, program, className, args, conf }: Plan, more: object): string[] {
  return [
    ...["--master", masterOf(target), "--deploy-mode", "client", "--name", name],
    ...(className ? ["--class", className] : []),
    ...Object.entries({ ...conf, ...more }).flatMap(([key, value]) => ["--conf", `${key}=${value}`]),
    program,
    ...args,
  ];
}

export const jobVariables = ({ target, output }: Plan): Record<string, string> => ({
  ...target.env,
  ...(output && { [OUTPUT_VARIABLE]: output.uri }),
});

export class Driver implements Cluster {
  readonly #killing = new AbortController();
  #child?: Child;
  #sighting: Sighting = { kind: "absent" };

  constructor(private readonly parts: ClusterParts) {}

  async submit(): Promise<void> {
    const { plan, env } = this.parts;
    const program = findSubmit(plan.target, env);
    if (!program) throw new NotStarted(`spark-submit was not found. ${INSTALL_SPARK}`);
    try {
      this.#child = start({
        argv: [program, ...submitArguments(plan, { "spark.ui.port": plan.conf["spark.ui.port"] ?? 0 })],
        cwd: plan.cwd,
        env: withItsPython(program, { ...env, ...(isOneMachine(plan.target) && LOOPBACK), ...jobVariables(plan) }),
      });
    } catch (error) {
      throw new NotStarted(messageOf(error));
    }
    this.#sighting = { kind: "active" };
    void this.#follow(this.#child);
  }

  async look(): Promise<Sighting> {
    return this.#sighting.kind === "active" ? { kind: "active", ui: this.parts.log.ui } : this.#sighting;
  }

  async kill(): Promise<void> {
    const child = this.#child;
    if (!child || this.#sighting.kind !== "active" || this.#killing.signal.aborted) return;
    process.kill(child.id, "SIGTERM");
    await Promise.race([child.exited, Bun.sleep(SHUTDOWN_MS)]);
    this.#killing.abort();
  }

  async #follow(child: Child): Promise<void> {
    const { log } = this.parts;
    const ending = await log.following((channels) =>
      finish(child, { signal: this.#killing.signal, ...channels }).then(({ ending }) => ending),
    );
    while (await endFamily(child.id));
    const summary = `ended by ${ending.kind === "signalled" ? ending.signal : "a signal"}`;
    if (ending.kind !== "exited") this.#sighting = { kind: "ended", outcome: "failed", summary };
    else if (ending.code === 0 || !log.lacksJava) this.#sighting = endOfExit(ending.code);
    else {
      log.note(INSTALL_JAVA);
      this.#sighting = { kind: "ended", outcome: "failed", summary: "Java was not found", neverRan: true };
    }
  }
}
