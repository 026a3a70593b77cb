/** Real Spark, in local mode and as a standalone master and worker, all on loopback. */
import { expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { endOf, spark, textsOf } from "../spark/support.js";
import { storedEvents } from "../support/log.js";
import { call, together } from "../support/script.js";
import { startTiller } from "../support/terminal.js";
import { BYPASS, defer, scratchFolder } from "../support/world.js";
import { jobsOf, ofType, onTask, processesWith, taskWorld } from "../tasks/support.js";

const PATIENCE_MS = 300_000;
setDefaultTimeout(3 * PATIENCE_MS);

const submit = Bun.which("spark-submit");
if (!submit) throw new Error("These tests need spark-submit and Java on the PATH. .ci/run installs them.");

const ENV = {
  PATH: `${dirname(submit)}${delimiter}${process.env.PATH}`,
  SPARK_LOCAL_IP: "127.0.0.1",
  // Short runs are over before the JVM's better compiler pays.
  JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
};
const conf = { "spark.sql.shuffle.partitions": 2, "spark.executor.memory": "512m" };

const SALES = ["region,amount", ...Array.from({ length: 5000 }, (_, n) => `r${(n * n) % 7},${(n * 31) % 997}`)].join(
  "\n",
);
const totalsOf = (table) =>
  `select region, count(*) as n, sum(amount) as total from ${table} group by region order by total desc`;
const SQL = `create temporary view sales using csv options (path 'sales.csv', header true, inferSchema true); ${totalsOf("sales")};`;

const START =
  'import os, time\nfrom pyspark.sql import SparkSession\nspark = SparkSession.builder.appName("mine").getOrCreate()\n';
/** Its first task ends at once, and the others when there is a file "go". */
const HELD = `${START}go = os.path.abspath("go")
def held(n):
    while n > 0 and not os.path.exists(go):
        time.sleep(0.1)
    return n
print("sum", spark.sparkContext.parallelize(range(4), 4).map(held).sum())`;

async function eventually(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await Bun.sleep(200)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${condition}`);
}

async function startCluster() {
  const home = scratchFolder();
  function daemon(name, args) {
    const log = join(home, `${name}.log`);
    const env = { ...ENV, HOME: home, SPARK_MASTER_OPTS: "-Dspark.master.rest.enabled=false" };
    const argv = [join(dirname(submit), "spark-class"), `org.apache.spark.deploy.${name}`];
    const where = ["--host", "127.0.0.1", "--port", "0", "--webui-port", "0"];
    const child = Bun.spawn([...argv, ...where, ...args], { cwd: home, env, stdout: "ignore", stderr: Bun.file(log) });
    defer(() => child.kill() ?? child.exited);
    return (pattern) => eventually(() => pattern.exec(readFileSync(log, "utf8"))?.[1]);
  }
  const logged = daemon("master.Master", []);
  const master = await logged(/Starting Spark master at (spark:\S+)/);
  const masterUi = `http://127.0.0.1:${await logged(/'MasterUI' on port (\d+)/)}`;
  daemon("worker.Worker", ["--cores", "1", "--memory", "1g", "--work-dir", home, master]);
  const state = async () => (await fetch(`${masterUi}/json/`)).json();
  await eventually(async () => (await state()).aliveworkers === 1);
  return { target: { master, masterUi, conf }, state };
}

const sparkWorld = (target, script) =>
  taskWorld({ script, env: ENV, files: { "sales.csv": SALES }, config: { spark: { targets: { local: target } } } });

/** Replies that have DuckDB work the totals out, and then read what Spark has saved. */
const checkedByDuckDb = (world) => () =>
  together(
    call("query", { sql: totalsOf("'sales.csv'") }),
    call("query", { sql: `from '${world.savedTable()}' order by total desc` }),
  );

async function expectSameAsDuckDb(target, suffix) {
  const script = [spark({ sql: SQL }), "Waiting."];
  const world = await sparkWorld(target, script);
  world.savedTable = () => jobsOf(world)[0].state.artifacts[0].path + suffix;
  script.push(checkedByDuckDb(world), "Done.");
  const ran = await world.prompt();
  expect(endOf(ran)).toMatchObject({ outcome: "succeeded", output: expect.stringContaining("The result has 4 rows") });
  const rowsIn = (text) => text.match(/r\d\W+\d+\W+\d+/g).map((row) => row.split(/\W+/));
  const [ofDuckDb, saved] = textsOf(ran).slice(1).map(rowsIn);
  expect(ofDuckDb).toHaveLength(4);
  expect(saved).toEqual(ofDuckDb);
  expect(ofType(ran.events, "artifact_added")[0].artifact.preview.rows).toEqual(ofDuckDb);
}

test("in local mode, SQL gives the same answer as DuckDB", () => expectSameAsDuckDb({ conf }, "/*.parquet"));

test("an error in an executor's Python comes back as its line and its message", async () => {
  const code = `${START}spark.sparkContext.parallelize([1, 0], 1).map(lambda n: 1 / n).collect()`;
  const ran = await (await sparkWorld({ conf }, [spark({ code }), "Waiting.", "Oh."])).prompt();
  const { outcome, output } = endOf(ran);
  expect(outcome).toBe("failed");
  expect(output).toMatch(
    /The cause:\n {2}File "job.py", line 4, in <lambda>\n.*1 \/ n.*\nZeroDivisionError: division by zero\n\[/,
  );
  expect(output.split("\n").length).toBeLessThan(20);
  expect(readFileSync(ran.result.artifacts[0].path, "utf8")).toContain("at org.apache.spark.scheduler.DAGScheduler");
});

test("a job shows its progress, survives kill -9 of Tiller, and is attached again", async () => {
  const world = await sparkWorld({ conf }, [spark({ code: HELD }), "Started.", onTask("wait"), "Done."]);
  const terminal = await startTiller(world, BYPASS);
  await terminal.submit("run it");
  await terminal.shows("Started.");
  const { progress } = await eventually(() =>
    ofType(storedEvents(world), "task_progressed").find(({ progress }) => progress.done === 1),
  );
  expect(progress).toMatchObject({ label: "action 1, stage 1 of 1, 1 of 4 tasks", total: 4 });
  expect(await (await fetch(`${progress.link}/api/v1/applications`)).json()).toMatchObject([{ name: "mine" }]);
  terminal.child.kill("SIGKILL");
  await terminal.child.exited;

  const resumed = world.prompt("and?", ["-c", ...BYPASS]);
  await eventually(() => world.requestsOf().length === 3);
  world.write("go", "");
  expect(textsOf(await resumed)[0]).toMatch(/sum 6\n.*succeeded: exit 0/s);
  expect(ofType(storedEvents(world), "task_added")).toHaveLength(1);
});

test("on a standalone cluster, SQL agrees with DuckDB, and the master confirms a cancel and another's kill", async () => {
  const { target, state } = await startCluster();
  await expectSameAsDuckDb(target, "");

  const isConnected = async () => (await state()).activeapps[0];
  const script = [
    spark({ code: HELD }),
    (request) => eventually(() => jobsOf(world)[0].state.progress?.total).then(() => onTask("stop")(request)),
    onTask("wait"),
    spark({ code: `${START}print("ready", flush=True)\nwhile not spark._jsc.sc().isStopped(): time.sleep(0.1)` }),
    onTask("wait", { pattern: "ready" }),
    async () => {
      const body = new URLSearchParams({ id: (await eventually(isConnected)).id, terminate: "true" });
      await fetch(`${target.masterUi}/app/kill/`, { method: "POST", body, redirect: "manual" });
      return "Waiting.";
    },
    "Done.",
  ];
  const world = await sparkWorld(target, script);
  const [cancelled, killed] = ofType((await world.prompt()).events, "task_ended");
  expect(cancelled).toMatchObject({
    outcome: "killed",
    output: expect.stringMatching(/confirmed: the master reports \S+ as KILLED/),
  });
  expect(killed).toMatchObject({
    outcome: "killed",
    summary: expect.stringMatching(/the master reports \S+ as KILLED/),
  });
  const { activeapps, completedapps } = await state();
  expect([activeapps, completedapps.map((app) => app.state).sort()]).toEqual([[], ["FINISHED", "KILLED", "KILLED"]]);
  expect(processesWith(`${world.home}/.local/share/tiller/jobs`)).toEqual([]);
});

test("rows that come through the driver keep their microseconds, and a later INSERT is not taken for the query", async () => {
  const sql = `create table t (a int) using parquet;
    select timestamp'2026-01-01 10:00:00.123456Z' zoned, timestamp_ntz'2026-01-01 10:00:00.000001' plain;
    with s as (select 1 a) insert into t select * from s`;
  const { target } = await startCluster();
  const ran = await (
    await sparkWorld(target, [spark({ sql, conf: { "spark.sql.session.timeZone": "UTC" } }), "Waiting.", "Done."])
  ).prompt();
  expect(JSON.parse(readFileSync(ran.result.artifacts[0].path, "utf8"))).toEqual({
    zoned: "2026-01-01T10:00:00.123456Z",
    plain: "2026-01-01T10:00:00.000001",
  });
});
