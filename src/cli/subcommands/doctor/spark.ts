/** Checks each Spark target. Somebody who has neither Spark nor a target gets one quiet line. */
import { join } from "node:path";
import { isFolder } from "../../../core/paths.ts";
import { counted, messageOf } from "../../../protocol/describe.ts";
import { docker } from "../../../spark/clusters/docker.ts";
import { findSubmit, INSTALL_JAVA, INSTALL_SPARK, withItsPython } from "../../../spark/clusters/driver.ts";
import { askMaster, reachMaster } from "../../../spark/clusters/master.ts";
import { at, requestJson } from "../../../spark/http.ts";
import { authorizationFor, describeTarget, withFullPaths } from "../../../spark/plan.ts";
import type { SparkTarget } from "../../../workspace/schemas/spark.ts";
import { sparkTargetsOf } from "../../../workspace/spark-targets.ts";
import { childEnvironment } from "../../models/providers.ts";
import { type Finding, ok, warning, withWorkspace } from "./check.ts";

const TIMEOUT_MS = 10_000;

type Env = Record<string, string>;
type Lack = [what: string, fix: string];

export const checkSpark = withWorkspace(async (workspace) => {
  const [{ config }, env] = [workspace.loaded, childEnvironment(workspace)];
  const [targets, chosen] = [sparkTargetsOf(config), config.spark?.default];
  const findings = [...targets].map(async ([name, given]): Promise<Finding[]> => {
    const target = withFullPaths(given, workspace.places.projectRoot);
    const lacks = (await Promise.all([lacksOf(target, env), lacksOfMaster(target)])).flat();
    if (target.shared && !isFolder(target.shared.folder))
      lacks.push([`${target.shared.folder} is not a folder.`, "Mount it, or mend shared.folder."]);
    if (lacks.length === 0) return [ok(`${name}: ${describeTarget(target)}`)];
    if (config.spark?.targets?.[name] || name === chosen)
      return lacks.map(([what, fix]) => warning(`${name}: ${what}`, fix));
    return [{ level: "skipped", text: `${name} is optional, and not set up. ${lacks[0]?.[1]}` }];
  });
  const unknown = chosen && !targets.has(chosen) && warning(`There is no target "${chosen}".`, "Mend spark.default.");
  return [...(await Promise.all(findings)).flat(), ...(unknown ? [unknown] : [])];
});

const unless = (work: () => Promise<unknown>, fix: string): Promise<Lack[]> =>
  Promise.try(work).then(
    () => [],
    (error) => [[messageOf(error), fix]],
  );

function lacksOf(target: SparkTarget, env: Env): Promise<Lack[]> {
  const { livy, image, caFile } = target;
  if (livy)
    return unless(() => {
      const authorization = authorizationFor(target);
      return requestJson(at(livy, "batches?size=1"), { headers: authorization ? { authorization } : {}, caFile });
    }, "Start Livy, or mend the target's address or its password or token.");
  if (image)
    return unless(
      () => docker(["version"], env, AbortSignal.timeout(TIMEOUT_MS)),
      "Install Docker (https://docs.docker.com/engine/install/), and start its engine.",
    );
  return lacksOfMachine(target, { ...env, ...target.env });
}

async function lacksOfMachine(target: SparkTarget, env: Env): Promise<Lack[]> {
  const submit = findSubmit(target, env);
  if (!submit) return [[`${target.submit ?? "spark-submit"} was not found.`, INSTALL_SPARK]];
  const java = env.JAVA_HOME ? join(env.JAVA_HOME, "bin/java") : "java";
  const python = env.PYSPARK_DRIVER_PYTHON ?? env.PYSPARK_PYTHON ?? "python3";
  const needs: [argv: string[], fix: string][] = [
    [[java, "-version"], INSTALL_JAVA],
    [[python, "--version"], "Install Python 3, or name it in PYSPARK_PYTHON."],
  ];
  const lacks = needs.map(async ([argv, fix]): Promise<Lack[]> => {
    const options = {
      cwd: "/",
      env: withItsPython(submit, env),
      timeout: TIMEOUT_MS,
      stdout: "ignore",
      stderr: "ignore",
    } as const;
    const code = await Promise.try(() => Bun.spawn(argv, options).exited).catch(() => undefined);
    return code === 0 ? [] : [[`${argv[0]} does not run.`, fix]];
  });
  return (await Promise.all(lacks)).flat();
}

function lacksOfMaster(target: SparkTarget): Promise<Lack[]> {
  const { masterUi, caFile } = target;
  return unless(async () => {
    const workers = masterUi && (await askMaster(masterUi, caFile)).aliveworkers;
    if (workers === 0) throw new Error(`The master has ${counted(workers, "worker")}, so a job would wait.`);
    await reachMaster(target);
  }, "Start the master and a worker, or mend master or masterUi.");
}
