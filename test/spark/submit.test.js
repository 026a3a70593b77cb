import { expect, test } from "bun:test";
import { closeSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { JobFolder, jobsFolder } from "../../src/jobs/job-folder.ts";
import { resultsOf } from "../../src/spark/results.ts";
import { SparkJobs } from "../../src/spark/spark-jobs.ts";
import { storedEvents } from "../support/log.js";
import { together } from "../support/script.js";
import { startTiller } from "../support/terminal.js";
import { BYPASS, defer, put, scratchFolder, until } from "../support/world.js";
import { jobsOf, noticesIn, ofType, onTask } from "../tasks/support.js";
import { endOf, spark, sparkWorld, startMaster, textsOf, waitFor } from "./support.js";

const KEEP = [...BYPASS, "--keep-jobs"];
const RUNNING = {
  ...{ jobId: 0, status: "RUNNING", stageIds: [0, 1, 2], numCompletedStages: 1, numSkippedStages: 0 },
  ...{ numTasks: 40, numActiveTasks: 2, numCompletedTasks: 10, numSkippedTasks: 0, numFailedTasks: 0 },
};
const WRITES = `const out = process.env.TILLER_OUTPUT;
await Bun.write(out + "/sales/part-0.parquet", "12345");
await Bun.write(out + "/notes.md", "hi");
process.getBuiltinModule("fs").symlinkSync(process.cwd(), out + "/link");`;

test("the user approves the whole code, and then sees a bar, a link and the results of that very copy", async () => {
  const code = `serveUi(${JSON.stringify([RUNNING])});\n${waitFor("go")}\n${WRITES}\nconsole.log("approved");`;
  const call = spark({ file: "etl.py", args: ["a b"], conf: { "spark.sql.shuffle.partitions": 4 } });
  const world = await sparkWorld({ files: { "etl.py": code }, script: [call, "Started.", "All done."] });
  const terminal = await startTiller(world, [], { columns: 80, rows: 40 });
  await terminal.submit("run it");
  for (const text of ["Target: local (local[*]", 'Arguments: "a b"', 'partitions="4"', 'console.log("approved")'])
    await terminal.shows(text);
  world.write("etl.py", 'console.log("swapped")');
  await terminal.answer("Run this Spark job on local?", "1");
  await terminal.shows("Started.");
  await terminal.shows(/━+─+ action 1, stage 2 of 3, 10 of 40 tasks/);
  await terminal.shows(/http:\/\/127\.0\.0\.1:\d+\//);
  expect((await world.run(["tasks"])).stdout).toMatch(/running .*Sum sales · Spark on local · action 1, stage 2 of 3/);
  world.write("go", "");
  await terminal.shows("All done.");
  await terminal.shows("notes.md");
  expect(world.requestsOf().at(-1).userTexts.join()).toMatch(/It succeeded: exit 0.*\napproved\n/s);
  expect(jobsOf(world)[0].state.artifacts).toMatchObject([
    { type: "report", title: "notes.md", bytes: 2 },
    { type: "table", title: "sales", bytes: 5, origin: { tool: "spark" } },
  ]);
});

test("a jar is shown by its size and digest, and the monitor follows it", async () => {
  const jar = `serveUi(${JSON.stringify([RUNNING])}); ${waitFor("never")}`;
  const script = [spark({ jar: "etl.jar", class: "com.acme.Etl", args: ["--master", "x"] }), "Started."];
  const world = await sparkWorld({ files: { "etl.jar": jar }, script });
  const terminal = await startTiller(world, [], { columns: 110, rows: 30 });
  await terminal.submit("run it");
  await terminal.shows(`Jar: etl.jar, ${jar.length} bytes`);
  await terminal.answer(`SHA-256: ${Bun.SHA256.hash(jar, "hex")}`, "1");
  await terminal.shows("stage 2 of 3");
  terminal.press("\x13");
  await terminal.shows("Submitted as tiller-");
  expect(world.calls("spark-submit")[0].argv.join(" ")).toMatch(/--class com.acme.Etl .*job.jar --master x$/);
});

test("-p waits for a job, which gets no key, and whose failure comes as a cause and a log", async () => {
  const code = `console.warn("26/01/02 03:04:05 INFO Chatter: hello");
console.warn('Exception in thread "main" org.apache.spark.SparkException: Job aborted' + "\\n\\tat org.apache.A.b(A.scala:1)".repeat(900));
console.warn("Caused by: java.io.IOException: Disk quota exceeded\\n\\tat com.acme.Etl.save(Etl.scala:42)");
process.exit(1);`;
  const env = { OPENAI_API_KEY: "made-up-provider-key" };
  const world = await sparkWorld({ env, script: [spark({ code }), "Waiting.", "It failed."] });
  const ran = await world.prompt();
  expect(ran.result).toMatchObject({ text: "It failed.", tasks: [{ kind: "spark", status: "failed" }] });
  const { output } = endOf(ran);
  expect(output).toContain("java.io.IOException: Disk quota exceeded\n\tat com.acme.Etl.save(Etl.scala:42)");
  expect(output).toContain("not run again, since it may have written data");
  expect(output.split("\n").length).toBeLessThan(10);
  expect(readFileSync(ran.result.artifacts[0].path, "utf8")).toMatch(
    /Chatter: hello\n.*\n(\tat org.*\n){900}Caused by/,
  );
  expect(world.calls("spark-submit")).toHaveLength(1);
  expect(JSON.stringify(world.calls("spark-submit"))).not.toContain(env.OPENAI_API_KEY);
  expect(world.calls("spark-submit")[0].env.SPARK_LOCAL_IP).toBe("127.0.0.1");
});

test("a job's own logging is output, and Spark's is in the log that is named", async () => {
  const own = ["2026-01-01 10:00:00,123 ERROR 3 partitions were not written", '{"ts": "2026-01-01", "total": 5}'];
  const sparks = [
    "26/01/02 03:04:05 WARN Utils: hello",
    '{"ts": "2026-01-01", "level": "ERROR", "logger": "SQLQueryContextLogger", "msg": "x"}',
  ];
  const code = `console.log(${JSON.stringify([...sparks, ...own].join("\n"))})`;
  const { output } = endOf(await (await sparkWorld({ script: [spark({ code }), "Sent.", "Done."] })).prompt());
  expect(output.split("\n").filter((line) => !line.startsWith("["))).toEqual(own);
  expect(readFileSync(/The whole log is (\S+\.log)/.exec(output)[1], "utf8")).toContain(sparks.join("\n"));
});

test("a job's tables, reports and pictures have previews, with no key in them", async () => {
  const env = { OPENAI_API_KEY: "made-up-provider-key" };
  const files = {
    _SUCCESS: "",
    "k=a/part-0.csv": "n\n1\n",
    "k=b/part-0.csv": "n\n2\n",
    "broken.parquet": "x",
    "plot.png": "x",
    "summary.md": `All is well.\n${env.OPENAI_API_KEY}\n${"x".repeat(2000)}`,
    ...Object.fromEntries(Array.from({ length: 7 }, (_, n) => [`z${n}.txt`, "z"])),
  };
  const code = `for (const [name, text] of Object.entries(await Bun.file("files.json").json()))
  await Bun.write(process.env.TILLER_OUTPUT + "/" + name, text);`;
  const script = [spark({ code }), "Sent.", "Done."];
  const world = await sparkWorld({ env, script, files: { "files.json": JSON.stringify(files) } });
  const artifacts = ofType((await world.prompt()).events, "artifact_added").map(({ artifact }) => artifact);
  expect(artifacts.slice(0, 4)).toMatchObject([
    {
      title: "Sum sales",
      preview: {
        rows: [
          ["1", "a"],
          ["2", "b"],
        ],
        rowCount: 2,
      },
    },
    { title: "broken.parquet" },
    { title: "plot.png", preview: { picture: { data: btoa("x") } } },
    { title: "summary.md", preview: { text: expect.stringMatching(/^All is well.\n.*\n$/) } },
  ]);
  expect(JSON.stringify(artifacts)).not.toContain(env.OPENAI_API_KEY);
  expect(artifacts.filter(({ preview }) => !preview).map(({ title }) => title)).toEqual(["broken.parquet", "z6.txt"]);
});

test("a job that finds no Java says how to install it, and that it never ran", async () => {
  const code = 'console.warn("JAVA_HOME is not set"); process.exit(1);';
  const world = await sparkWorld({ script: [spark({ code }), "Sent.", "Oh."] });
  expect(endOf(await world.prompt())).toMatchObject({
    summary: "Java was not found",
    output: expect.stringMatching(/Install Java 17.*None of its code ran/s),
  });
});

test("a job's end wakes the model after Tiller was killed and resumed", async () => {
  const idle = { ...RUNNING, numActiveTasks: 0, numCompletedTasks: 0 };
  const code = `serveUi(${JSON.stringify([idle])}); ${waitFor("go")}`;
  const world = await sparkWorld({ script: [spark({ code }), "Started.", "It has ended."] });
  const first = await startTiller(world, BYPASS);
  await first.submit("run it");
  await until(() => ofType(storedEvents(world), "run_ended").length > 0);
  first.child.kill("SIGKILL");
  await first.child.exited;
  const second = await startTiller(world, ["-c", ...BYPASS], { columns: 110 });
  await second.shows("waiting for an executor");
  world.write("go", "");
  await second.shows("It has ended.");
});

test("what cannot work, or may not, is refused with its reason, and nothing is submitted", async () => {
  const cases = [
    [{ code: "1", sql: "select 1" }, "exactly one of"],
    [{ code: "1", title: "x".repeat(201) }, "<=200"],
    [{ sql: "-- nothing;" }, "no statement"],
    [{ jar: "a.jar" }, "jar and class go together"],
    [{ code: "1", target: "prod" }, 'no target "prod". There are: local'],
    [{ code: "1", conf: { "spark.master": "yarn" } }, "cannot set spark.master"],
    [{ code: "1", conf: { "spark.app.name": "x" } }, "cannot set spark.app.name"],
    [{ code: "1", conf: { "spark.master=yarn": "" } }, "not a setting"],
    [{ code: "1", conf: { "spark.driver.extraJavaOptions": "-Dspark.master=yarn" } }, "cannot set spark.master"],
    [{ file: "missing.py" }, "missing.py"],
    [{ file: "private.py" }, "may not be read"],
    [{ file: "link.py" }, "may not be read"],
    [{ file: "big.py" }, "over the limit"],
    [{ jar: "big.jar", class: "Main" }, "over the limit of 1 GB"],
    [{ code: "#".repeat(200_001), args: Array(201).fill("a"), timeout_minutes: 10_081 }, /<=200000.*<=200 .*<=10080/],
    [{ file: "hdfs:///a.py" }, "Only Livy takes a URI"],
    [{ code: "1" }, /plan/i],
  ];
  const world = await sparkWorld({
    files: { "private.py": "1", "big.py": "#".repeat(300_000) },
    config: { permissions: { deny: ["Read(private.py)"] } },
    script: [together(...cases.map(([args]) => spark(args))), "Done."],
  });
  symlinkSync("private.py", world.path("link.py"));
  truncateSync(world.write("big.jar", ""), 1e9 + 1);
  const texts = textsOf(await world.prompt("go", ["--permission-mode", "plan"]));
  for (const [index, [, reason]] of cases.entries()) expect(texts[index]).toMatch(reason);
  expect(jobsOf(world)).toEqual([]);
});

test("a queued job starts in its turn with Tiller gone, and a job that overruns is ended", async () => {
  const jobs = [{ code: waitFor("go") }, { code: waitFor("never"), timeout_minutes: 0.005 }];
  const world = await sparkWorld({ targets: { local: { jobs: 1 } }, script: [together(...jobs.map(spark)), "Left."] });
  const [first, second] = (await world.prompt("go", KEEP)).result.tasks;
  expect(second.status).toBe("queued");
  world.write("go", "");
  const followed = await world.run(["tasks", "follow", second.id]);
  expect(followed).toMatchObject({ code: 1, stderr: expect.stringContaining("failed: timed out") });
  const stateOf = ({ id }) => jobsOf(world).find((folder) => folder.id === id).state;
  expect(stateOf(second).startedAt).toBeGreaterThanOrEqual(stateOf(first).end.endedAt);
});

test("a full queue takes no more", () => {
  const dataFolder = scratchFolder();
  const jobs = new SparkJobs({ dataFolder, sessionId: "one", env: () => ({}) });
  const submission = { targetName: "far", target: { livy: "http://livy.test", jobs: 1 } };
  for (let count = 0; count < 33; count++) {
    jobs.check(submission);
    const pipe = new JobFolder(jobsFolder(dataFolder), String(count)).create({ sessionId: "one", sparkTarget: "far" });
    for (const end of Object.values(pipe)) defer(() => closeSync(end));
  }
  expect(() => jobs.check(submission)).toThrow("32 Spark jobs are queued for far");
});

test("of very many results the first are listed, and the model hears where the rest are", async () => {
  const code = 'for (let n = 0; n < 51; n++) await Bun.write(process.env.TILLER_OUTPUT + "/" + n + ".md", "x");';
  const world = await sparkWorld({ script: [spark({ code }), "Sent.", "Done."] });
  const ran = await world.prompt();
  expect(ran.result.artifacts).toHaveLength(50);
  expect(endOf(ran).output).toMatch(/Only the first 50 are listed. All are in \/.*spark-/);
});

test("a run that meets its limit leaves its Spark job running", async () => {
  const world = await sparkWorld({ script: [spark({ code: waitFor("never") })] });
  const { result, stderr } = await world.prompt("go", [...BYPASS, "--max-turns", "1"]);
  expect(stderr).toContain(`"tiller tasks stop ${result.tasks[0].id}"`);
  expect(jobsOf(world)[0].state.end).toBeUndefined();
});

test("a page that is another application's gives no progress and no link", async () => {
  const code = `serveUi(${JSON.stringify([RUNNING])}, { "spark.tiller.name": "other" });
while (Bun.file("ui-asked").size < 2) await Bun.sleep(10);`;
  const world = await sparkWorld({ script: [spark({ code }), onTask("wait"), "Done."] });
  const { events } = await world.prompt();
  expect(ofType(events, "task_progressed").map(({ progress }) => progress)).toEqual([
    { label: "submitted", done: 0, total: 0 },
  ]);
});

const CONNECTS = 'console.warn("26/01/02 03:04:05 INFO Backend: Connected to Spark cluster with app ID app-1");';

async function masterWorld(script) {
  const master = startMaster();
  master.apps.push(
    { id: "app-0", name: "other", state: "RUNNING" },
    { id: "app-1", name: "renamed", state: "RUNNING" },
  );
  const targets = { cluster: { master: master.url.replace("http", "spark"), masterUi: master.url } };
  return { master, world: await sparkWorld({ targets, script }) };
}

test("a job is stopping until the master confirms its end, even with its driver gone", async () => {
  const code = `${CONNECTS} process.on("SIGTERM", () => Bun.write("gone", "").then(() => process.exit(0))); ${waitFor("never")}`;
  const { master, world } = await masterWorld([spark({ code }), "Left."]);
  const [{ id }] = (await world.prompt("go", KEEP)).result.tasks;
  await until(() => jobsOf(world)[0].state.appIds);
  const stopping = world.run(["tasks", "stop", id]);
  await until(() => world.has("gone"));
  expect((await world.run(["tasks"])).stdout).toContain("stopping");
  expect(master.kills).toEqual([{ id: "app-1", terminate: "true" }]);
  master.apps[1].state = "KILLED";
  expect((await stopping).stdout).toBe(`${id} killed: stopped\n`);
});

test("an application that somebody killed is no success, though its driver exits with 0", async () => {
  const { master, world } = await masterWorld([spark({ code: CONNECTS }), "Waiting.", "Oh."]);
  master.apps[1].state = "KILLED";
  await world.prompt();
  expect(noticesIn(world.requestsOf().at(-1))[0]).toContain("was killed: the master reports app-1 as KILLED");
});

test("a job is not submitted while its master's own port is closed, and doctor says so", async () => {
  const closed = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const targets = { cluster: { master: `spark://127.0.0.1:${closed.port}`, masterUi: startMaster().url } };
  closed.stop();
  const script = [spark({ code: "1" }), onTask("wait", { pattern: "tried again" }), onTask("stop"), "Oh."];
  const world = await sparkWorld({ targets, script });
  const reason = `Nothing answers at ${targets.cluster.master}.`;
  expect(textsOf(await world.prompt())[1]).toContain(reason);
  expect(world.calls("spark-submit")).toEqual([]);
  expect((await world.run(["doctor"])).stdout).toContain(reason);
});

test("a local job whose supervisor has gone is lost, keeps its output, and is not submitted again", async () => {
  const script = [spark({ code: `console.log("before"); ${waitFor("never")}` }), "Left.", onTask("wait"), "Oh."];
  const world = await sparkWorld({ script });
  await world.prompt("go", KEEP);
  await until(() => world.calls("spark-submit").length > 0 && world.savedOutput().join().includes("before"));
  await world.killSupervisor();
  const ran = await world.prompt("and?", ["-c", ...BYPASS]);
  expect(textsOf(ran)[0]).toMatch(/before\n.*may have written data.*lost: nothing is found under its name/s);
  expect(world.calls("spark-submit")).toHaveLength(1);
});

test("a project's targets are announced only once it is trusted", async () => {
  const files = { ".tiller/config.yaml": "spark: { default: theirs, targets: { theirs: { master: yarn } } }" };
  const world = await sparkWorld({ files, script: ["One.", "Two."] });
  await world.prompt();
  await world.prompt("go", ["--trust"]);
  const announced = world.requestsOf().map((request) => /or a jar, on: ([\w, ]+)/.exec(JSON.stringify(request))?.[1]);
  expect(announced).toEqual([undefined, "theirs, local"]);
});

test("doctor is quiet about a Spark that nobody set up, and names what a target lacks", async () => {
  const world = await sparkWorld({ env: { SPARK_HOME: "/nonexistent" } });
  expect((await world.run(["doctor"])).stdout).toMatch(/^skipped +Spark +local is optional.*pip install pyspark/m);

  const targets = {
    own: { submit: `${world.standIns}/spark-submit`, env: { JAVA_HOME: "/nonexistent", PYSPARK_PYTHON: "/none" } },
    box: { image: "apache/spark" },
    far: { livy: world.model.url, tokenEnv: "LIVY_TOKEN" },
  };
  put(`${world.standIns}/engine-down`, "");
  put(world.configFile, `${readFileSync(world.configFile, "utf8")}\nspark: ${JSON.stringify({ targets })}\n`);
  const { stdout } = await world.run(["doctor"]);
  expect(stdout).toMatch(/own: \/nonexistent\/bin\/java does not run.\n +Fix: Install Java 17/);
  expect(stdout).toMatch(/own: \/none does not run.\n +Fix: Install Python/);
  expect(stdout).toMatch(/box: docker: Cannot connect.*\n +Fix: Install Docker/);
  expect(stdout).toContain("far: Livy needs LIVY_TOKEN");
});

test("results are looked for 8 folders deep", () => {
  const folder = scratchFolder();
  for (const depth of [8, 9]) put(`${folder}/${"a/".repeat(depth)}${depth}.md`, "x");
  expect(resultsOf({ output: { folder } }).map(({ title }) => title)).toEqual([`${"a/".repeat(8)}8.md`]);
});
