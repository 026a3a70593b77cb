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

test("a folder of parts is one table, with its partitions", async () => {
  const part = (year) => ({ sql: `select ${year - 2020} n`, save_as: `t/year=${year}/part-0.snappy.parquet` });
  const { answers } = await ask([part(2025), part(2026), "from 't' order by n", "select sum(n) from 'c/*.csv'"], {
    files: { "t/_SUCCESS": "", "t/.part.crc": "x", "c/1.csv": "n\n1\n", "c/2.csv": "k;n\na;2,5\n", "c/3.csv": "" },
  });
  expect(answers.slice(2).map(({ rows }) => rows)).toEqual([["5 | 2025", "6 | 2026"], ["3.5"]]);
});

test("a folder's name gives a column in every format, and never replaces a file's own", async () => {
  const files = {
    "c/year=2025/city=S%C3%A3o Paulo/0.csv": "n\n1\n",
    "c/year=2026/city=__HIVE_DEFAULT_PARTITION__/0.csv": "n\n2\n",
    "j/day=2026-01-31/0.json": '[{"n": 1}]',
    "n=7/a.json": '[{"n": 1}, {"n": 2}]',
    "n=7/a.csv": "n\n1\n2\n",
  };
  const { answers } = await ask(
    [
      "select n, year + 1, city from 'c' order by n",
      "select day + 1, filename from 'j'",
      { sql: "from 'n=7/a.csv'", save_as: "n=7/k=x/a.parquet" },
      "from 'n=7/a.json'",
      "select n, k, p.filename from 'n=7/k=x' p",
    ],
    { files },
  );
  expect(answers.map(({ rows }) => rows)).toEqual([
    ["1 | 2026 | São Paulo", "2 | 2027 | NULL"],
    ["2026-02-01 | j/day=2026-01-31/0.json"],
    ["1", "2"],
    ["1", "2"],
    ["1 | x | n=7/k=x/a.parquet", "2 | x | n=7/k=x/a.parquet"],
  ]);
});

test("files of one pattern that do not fit together are never joined silently", async () => {
  const cases = {
    marks: ["n\tk\n1.250\ta\n", "n\tk\n2.250,50\tb\n", /ambiguous: marks\/0.csv has "1.250".*#decimal=comma/],
    units: ["n\n$5\n", "n\n¥500\n", /units that differ: \$ in units\/0.csv, ¥ in/],
    flags: ["n\ntrue\n", "n\n0\n", /^n\n0\ntrue\n.*is text.*BOOLEAN in flags\/0.csv, BIGINT in/s],
    digits: ["n\n9007199254740993\n", "n\n1.5\n", /rounded to 15 digits/],
    names: ["k,n\na,1\n", "k,n_usd\nb,2\n", /names\/1.csv lacks n, names\/0.csv lacks n_usd\.\]/],
    bare: ["n,rome\nbob,oslo\n", "cy,bern\ndi,riga\n", /#header=0/],
    codes: ["n\n1.10\n2\n", "n\n1.10\nx\n", /^n\n1.10\n1.10\n2\nx\n/],
    gaps: ["n\n10\n9\n", "n,k\nNA,a\n", /^n\n9\n10\nNULL\n.*NULL for "NA" in gaps\/1.csv/s],
    blank: ["n\n1\n", "\r\n", /^n\n1\n/],
    zones: ["n\n2026-01-01 10:00:00.1234567\n", "n\n2026-01-01T10:00:00+02:00\n", /^n\n2026-01-01 08:00:00\+00\n/],
    alike: ["n\n1.250\n", "N\n2.5\n", /^n\n1.25\n2.5\n\[2 rows\.\]$/],
  };
  const files = Object.fromEntries(
    Object.entries(cases).flatMap(([name, parts]) => [0, 1].map((at) => [`${name}/${at}.csv`, parts[at]])),
  );
  const calls = Object.keys(cases).map((name) => `select n from '${name}' order by n`);
  const { answers } = await ask([...calls, "select sum(n) from 'marks#decimal=comma'"], { files });
  for (const [index, [, , said]] of Object.values(cases).entries()) expect(answers[index].text).toMatch(said);
  expect(answers.at(-1).rows).toEqual(["3500.5"]);
});

test("JSON files are one set of records, whatever each holds alone", async () => {
  const files = {
    "j/0.jsonl": '{"code": 404, "tags": [], "who": {}}\n{"code": "late"}\n',
    "j/1.jsonl": '{"code": "late", "tags": ["x"], "who": {"id": 7}}\n',
    "j/2.json": '// old\n[{"code": 404}]',
  };
  const { answers } = await ask(
    ["select code, count(*), max(tags[1]), max(who.id) from 'j' where code <> 'abc' group by 1 order by 1"],
    { files },
  );
  expect(answers[0].rows).toEqual(["404 | 2 | NULL | NULL", "late | 2 | x | 7"]);
  expect(answers[0].notes).toContain("j/2.json: Comments");
});

test("a folder is not misread for a table's log, or for the lack of a header", async () => {
  const files = {
    "delta/_delta_log/0.json": "{}",
    "delta/0.parquet": "",
    "spark/part-00000.csv": "ann,rome\nbob,oslo\n",
  };
  const { answers } = await ask(["from 'delta'", "from 'spark'"], { files });
  expect(answers[0].text).toContain("is a Delta or Hudi table");
  expect(answers[1].notes).toContain("#header=0");
});

test("a part with no values in a column leaves its type to the others, and parts that disagree are named", async () => {
  const blanks = "c,,\n".repeat(15_000);
  const files = {
    "c/0.csv": "k,n,day\n",
    "c/1.csv": "k,n,day\na,9,2026-01-01\nb,10,2026-01-02\n",
    "c/2.csv": "K,N,day\nc,,\n",
    "c/3.csv": `k,n,day\n${blanks}${blanks}`,
    "c/4.csv": `k,n,day\n${blanks}d,8,\n${blanks}`,
    "j/0.json": "[]",
    "j/1.json": '[{"n": 9}, {"n": null}]',
    "j/2.json": '[{"n": null}]',
    "odd/1.csv": "n\n9\n10\n",
    "odd/2.csv": "n\nmany\n",
  };
  const { answers } = await ask(
    [
      { profile: "c" },
      "select max(n), year(max(day)) from 'c'",
      "select max(columns(*)) + 1 from 'j'",
      "select n from 'odd'",
    ],
    { files },
  );
  expect(answers[0].text).toMatch(/\nn \| BIGINT \| 60001 \| 3 \| 8 \| 10 \|.*\nday \| DATE/);
  expect(answers.slice(1, 3).map(({ rows }) => rows)).toEqual([["10 | 2026"], ["10"]]);
  expect(answers[3].notes).toContain("BIGINT in odd/1.csv, VARCHAR in odd/2.csv");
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
