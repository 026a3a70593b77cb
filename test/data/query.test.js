import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, isRunning, until } from "../support/world.js";
import { ask, query } from "./support.js";

const files = { "sales.csv": "region,units\nNorth,3\nSouth,4\nNorth,5\n" };

test("a query gives a table and its row count, however it names the file", async () => {
  const tables = [
    "'sales.csv'",
    "sales.csv",
    "sales: 'sales.csv'",
    '"./sales.csv" sales',
    "read_csv('sales.csv')",
    "read_csv(['s*.csv'], header = true) sales",
  ];
  const calls = tables.map(
    (table) => `select 'é' é, region, sum(sales.units) n from ${table} group by all order by n; -- end`,
  );
  const { answers } = await ask(calls, { files });
  expect(answers.map(({ text }) => text)).toEqual(
    tables.map(() => "é | region | n\né | South | 4\né | North | 8\n[2 rows.]"),
  );
});

test("the model gets a bounded table and the true count, and the user a preview", async () => {
  const { answers, results } = await ask([
    "from range(250000)",
    "select repeat('x', 9999), repeat('y', 9999) from range(99)",
    "select range // 2 k, avg(range) from range(300000) group by k order by k desc",
    "select 1.5::double x, 'a' y where false",
  ]);
  expect(answers[0].rows).toHaveLength(100);
  expect(answers[0].notes).toBe("[250000 rows, of which these are the first 100.]");
  expect(results[0].preview).toMatchObject({ columns: [{ name: "range", isNumeric: true }], rowCount: 250000 });
  expect(answers[1].notes).toMatch(/^\[99 rows, of which these are the first \d\d\.\]$/);
  expect(answers[2].rows.slice(0, 2)).toEqual(["149999 | 299998.5", "149998 | 299996.5"]);
  expect(answers[2].notes).toStartWith("[150000 rows");
  expect(results[3].preview).toMatchObject({
    columns: [{ isNumeric: true }, { name: "y", isNumeric: false }],
    rows: [],
  });
});

test("SUMMARIZE and DESCRIBE see a table as a query does", async () => {
  const calls = ["summarize 'a.csv'", "describe 'a.csv'", "select max from (summarize select n from 'a.csv')"];
  const { answers } = await ask(calls, { files: { "a.csv": "Report\n\nk;n\na;1,5\nb;2,5\nTotal;4\n" } });
  expect(answers[0].rows[1]).toStartWith("n | DOUBLE | 1.5 | 2.5");
  expect(answers[1].rows[1]).toStartWith("n | DOUBLE");
  expect(answers[2].rows).toEqual(["2.5"]);
});

test("a profile has each column's type, nulls and range, and the first rows", async () => {
  const { answers } = await ask([{ profile: "a.csv" }, "summarize 'a.csv'"], {
    files: { "a.csv": "k,n\na,1\nb,\nc,5\n" },
  });
  expect(answers[0].text).toStartWith("3 rows, 2 columns");
  expect(answers[0].rows).toContain("n | BIGINT | 1 | 2 | 1 | 5 | 3");
  expect(answers[0].rows).toContain("b | NULL");
  expect(answers[1].rows[1]).toStartWith("n | BIGINT | 1 | 5");
});

test("a profile counts distinct values exactly, and says when a table is too large for that", async () => {
  const ranges = { "small.parquet": 365, "large.parquet": 5_000_001 };
  const saves = Object.entries(ranges).map(([save_as, rows]) => ({ sql: `from range(${rows})`, save_as }));
  const { answers } = await ask([...saves, ...Object.keys(ranges).map((profile) => ({ profile }))]);
  expect(answers[2].text).toContain("| distinct | min | max | mean\nrange | BIGINT | 0 | 365 |");
  expect(answers[3].text).toContain("| distinct (about) |");
});

const AWKWARD = `
  from (values
    ('=1+1', -5, 123456789012345678901::hugeint, 12345678901234567.89, 1 / 3, date '2026-03-08', timestamp '2026-03-08 02:30:01', true),
    ('''@a, "b"', 9007199254740993, -1, -0.01, -1e-9, date '1850-01-01', timestamp '2026-11-01 01:30:00.123456', null),
    ('-x', null, 0, 0, 2, null, null, false)
  ) t("=text", n, huge, exact, third, day, moment, flag)`;

test("a saved result reads back the same in every format, and holds no formula", async () => {
  const names = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"].map((format) => `out/a.${format}`);
  const calls = names.flatMap((name) => [{ sql: AWKWARD, save_as: name }, `from '${name}'`]);
  const { answers, world, events } = await ask(calls, { env: { TZ: "America/New_York" } });
  const tableOf = ({ text }) => text.split("\n").slice(0, 4);
  expect(answers[0].rows[0]).toBe(
    "=1+1 | -5 | 123456789012345678901 | 12345678901234567.89 | 0.3333333333333333 | 2026-03-08 | 2026-03-08 02:30:01 | true",
  );
  expect(names.map((name, index) => [name, tableOf(answers[index * 2 + 1])])).toEqual(
    names.map((name) => [name, tableOf(answers[0])]),
  );
  expect(world.read("out/a.csv")).toMatch(/^'=text,.*\n'=1\+1,-5,.*\n.*\n'-x,/);
  expect(strFromU8(unzipSync(world.read("out/a.xlsx", null))["xl/worksheets/sheet1.xml"])).not.toContain("<f>");
  const artifacts = events.filter(({ type }) => type === "artifact_added").map(({ artifact }) => artifact.path);
  expect(artifacts).toEqual(names.map(world.path));
});

test("a workbook holds a decimal as a number whatever its scale, and every character of a text", async () => {
  const texts = ["a\x01b", "_x0041_", "_x005F_x0041_x0042_", "_x0041\x01", "a\r\nb", "a\x7f\x85\ufffd\u{1fffe}😀b"];
  const rows = texts.map((text) => `(decode(unhex('${Buffer.from(text).toHex()}')))`);
  const { answers, world } = await ask([
    { sql: "select 19.99::decimal(38,18) a, 1234567.5::decimal(38,10) b, -100::decimal(38,18) c", save_as: "n.xlsx" },
    { sql: `from (values ${rows}) t(_x0042_)`, save_as: "t.xlsx" },
    "select lower(hex(_x0042_)) from 't.xlsx'",
  ]);
  const sheet = strFromU8(unzipSync(world.read("n.xlsx", null))["xl/worksheets/sheet1.xml"]);
  expect(sheet).toMatch(/<v>19.99<.*<v>1234567.5<.*<v>-100</);
  expect(answers[0].notes).not.toContain("as text");
  expect(answers[2].rows).toEqual(texts.map((text) => Buffer.from(text).toHex()));
});

test("saving replaces only the session's own file, and one that is refused is kept outside the project", async () => {
  const saving = (save_as, sql = "from range(200000)") => ({ sql, save_as });
  const large = saving("large.csv", "select repeat('x', 1000) from range(30000)");
  const { answers, world } = await ask(
    [
      saving("sales.csv"),
      saving("a.csv"),
      saving("a.csv", "select 1 n"),
      saving("a.doc"),
      large,
      saving("large.csv", "select 2 n"),
    ],
    { files },
  );
  expect(answers[0].text).toContain("exists already");
  expect(world.read("sales.csv")).toBe(files["sales.csv"]);
  expect(answers[1].notes).toContain("200000 rows");
  expect(world.read("a.csv")).toBe("n\n1\n");
  expect(answers[3].text).toContain("must end in one of");
  expect(answers[4].notes).toContain(`saved in ${world.path("large.csv")}`);
  expect(world.read("large.csv")).toBe("n\n2\n");

  const planned = await ask([saving("a.csv"), { sql: "from 'sales.csv'", save: true }], {
    files,
    args: ["--permission-mode", "plan"],
  });
  expect(existsSync(planned.world.path("a.csv"))).toBe(false);
  expect(existsSync(/kept at (\S+)/.exec(planned.answers[0].text)[1])).toBe(true);
  expect(await Bun.file(/saved in (\S+)\]/.exec(planned.answers[1].text)[1]).text()).toBe(files["sales.csv"]);
});

const ENDLESS = "select sum(hash(range)) from range(1000000000000)";

test("a query past the time or memory limit fails, and the next one runs", async () => {
  const slow = await ask([ENDLESS], { config: { data: { timeoutSeconds: 1 } } });
  expect(slow.answers[0].text).toContain("stopped after 1 second");
  const large = await ask(["select len(list(range)) from range(100000000)", "select 42"], {
    config: { data: { memoryMb: 50, spillMb: 1 } },
  });
  expect(large.answers[0].text).toContain("more than 50 MB of memory");
  expect(large.answers[1].rows).toEqual(["42"]);
});

test("a changed memory limit holds from the next query", async () => {
  const limit = query("select current_setting('memory_limit') size");
  const world = await createWorld({ script: [limit, "First.", limit, "Second."], config: { data: { memoryMb: 100 } } });
  const terminal = await startTiller(world);
  await terminal.submit("go");
  await terminal.shows("First.");
  world.write(world.configFile, world.read(world.configFile).replace(/(memoryMb\D+)100/, "$1200"));
  await terminal.submit("/reload");
  await terminal.shows(/reloaded/i);
  await terminal.submit("again");
  await terminal.shows("Second.");
  expect(world.model.requests.at(-1).results.map((text) => text.split("\n")[1])).toEqual(["95.3 MiB", "190.7 MiB"]);
});

function engineOf(pid) {
  const lines = Bun.spawnSync(["ps", "-A", "-o", "ppid=,pid=,args="]).stdout.toString();
  return Number(new RegExp(`^ *${pid} +(\\d+) .*__data`, "m").exec(lines)?.[1]);
}

test("the session outlives the engine, and the engine does not outlive the session", async () => {
  const world = await createWorld({ script: [query(ENDLESS), query(ENDLESS)] });
  const tiller = world.spawn(["-p", "go", ...BYPASS]);
  const first = await until(() => engineOf(tiller.pid));
  process.kill(first, "SIGKILL");
  await until(() => world.model.requests[1]);
  expect(world.model.requests[1].results[0]).toContain("The query engine stopped (SIGKILL)");
  const second = await until(() => engineOf(tiller.pid));
  tiller.kill("SIGKILL");
  await until(() => !isRunning(second));
});

test("a query shows progress, leaves the keys free, and can be cancelled", async () => {
  const world = await createWorld({ script: [query(ENDLESS), query("select 6 * 7 answer"), "All done."] });
  const terminal = await startTiller(world);
  await terminal.submit("go");
  await terminal.shows(/Running: \d+%/);
  await terminal.type("again");
  terminal.press(KEYS.escape);
  await terminal.shows("· cancelled");
  terminal.press(KEYS.enter);
  await terminal.shows("All done.");
  expect(world.model.requests.at(-1).results.at(-1)).toBe("answer\n42\n[1 row.]");
  terminal.child.kill("SIGKILL");
  await until(() => !readdirSync(world.env.TMPDIR).some((name) => name.startsWith("tiller-data-")));
});
