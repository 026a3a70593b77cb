import { expect, test } from "bun:test";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, put, until } from "../support/world.js";

const files = {
  "sales.csv": "region,day,total\nNorth,2026-01-05,10\nSouth,2026-01-05,40\nNorth,2026-02-05,-5\nSouth,2026-02-05,\n",
};
const BY_REGION = "select region, sum(total) as total from 'sales.csv' group by 1 order by 2 desc";
const chart = (more) => call("chart", { sql: BY_REGION, type: "bar", title: "Totals", ...more });
const textsOf = (results) => results.map(({ content }) => content[0].text);

test("a chart is an SVG with the query's values in its order, or a PNG in the project, and an event says so", async () => {
  const lines = { sql: "from 'sales.csv'", type: "line", x: "day", series: "region", save_as: "out/lines.png" };
  const world = await createWorld({ files, script: [chart(), chart(lines), "Done."], env: { TZ: "America/New_York" } });
  const { result, results, events } = await world.prompt();
  const svg = readFileSync(result.artifacts[0].path, "utf8");
  expect(svg.match(/(?<=>)(Totals|North|South)(?=<)/g).sort()).toEqual(["North", "South", "Totals"]);
  expect(svg.indexOf(">South<")).toBeLessThan(svg.indexOf(">North<"));
  const [south, north] = Array.from(
    svg.matchAll(/<path d="M[\d.]+,[\d.]+h[\d.]+v([\d.]+)h-[\d.]+Z" fill="#4c78a8"/g),
    ([, height]) => Number(height),
  );
  expect(south / north).toBeCloseTo(8);

  expect(result.artifacts).toMatchObject([
    { type: "chart", bytes: Buffer.byteLength(svg), origin: { tool: "chart" } },
    { type: "chart", path: world.path("out/lines.png") },
  ]);
  expect((await new Bun.Image(world.read("out/lines.png", null)).metadata()).width).toBeGreaterThan(1280);
  expect(textsOf(results).at(-1)).toContain("1 row is not drawn");
  expect(events.findLast(({ artifact }) => artifact).artifact.preview.points[0]).toEqual({
    label: "2026-01-05 · North",
    value: 10,
  });
});

/** The labels under each chart, from left to right. */
async function axesOf(charts) {
  const { result } = await (await createWorld({ script: [...charts.map(chart), "Done."] })).prompt();
  return result.artifacts.map(({ path }) => {
    const [axis] = /role-axis-label.*?<\/g>/s.exec(readFileSync(path, "utf8"));
    return Array.from(axis.matchAll(/opacity="1">([^<]*)</g), ([, label]) => label).join(" ");
  });
}

test("an axis of dates has whole days, and every tick of a time has its year", async () => {
  const days = (count) => `select date '2026-03-10' + range::int x, range y from range(${count})`;
  const hours = "select timestamp '2026-03-10' + to_hours(range) x, range y from range(3)";
  const axes = await axesOf([days(1), days(2), days(3), days(7), hours].map((sql) => ({ sql, type: "line" })));
  const dates = (count) => Array.from({ length: count }, (_, day) => `2026-03-${10 + day}`).join(" ");
  expect(axes.slice(0, 4)).toEqual([1, 2, 3, 7].map(dates));
  expect(axes[4]).toMatch(/^(2026-03-10 0\d:\d\d ?){3,}$/);
});

test("an axis of labels keeps the order of every series", async () => {
  const of = (type, ...lists) => {
    const rows = lists.flatMap((list, series) => list.split(" ").map((x, y) => `('${x}', ${y}, 's${series}')`));
    return { sql: `from (values ${rows}) t(x, y, s)`, type, series: "s" };
  };
  const axes = await axesOf([
    of("line", "2026-02 2026-03", "2026-01 2026-02 2026-03"),
    of("area", "Feb Apr", "Jan Feb Mar Apr"),
    of("line", "W10 W11", "W9 W11"),
    of("line", "3 2", "4 3 2 1"),
    of("line", "1/2026 2/2026", "11/2025 12/2025"),
    of("line", "30.12. 31.12.", "1.1. 2.1."),
    of("bar", "b c", "a b"),
    of("bar", "b a", "a b"),
  ]);
  expect(axes).toEqual([
    "2026-01 2026-02 2026-03",
    "Jan Feb Mar Apr",
    "W9 W10 W11",
    "4 3 2 1",
    "11/2025 12/2025 1/2026 2/2026",
    "30.12. 31.12. 1.1. 2.1.",
    "a b c",
    "b a",
  ]);
});

test("text stays text in a chart, and letters that a PNG would lose are refused there", async () => {
  const sql = `select * from (values ('<script>alert(1)</script>', 1), ('東京' || chr(27), 2)) as t("a.b[0]""'", "datum.x\\")`;
  const world = await createWorld({
    script: [chart({ sql, title: "</text><image href='x'/>" }), chart({ sql, save_as: "a.png" }), "Done."],
  });
  const { result, results } = await world.prompt();
  const svg = readFileSync(result.artifacts[0].path, "utf8");
  expect(svg).not.toMatch(/<script|<image|\x1b/);
  for (const text of ["&lt;script&gt;", "東京", "a.b[0]", "datum.x\\"]) expect(svg).toContain(text);
  expect(textsOf(results)[1]).toContain("Save it as SVG");
});

test("a chart that would mislead, or that cannot be saved, is refused with the cause", async () => {
  const cases = [
    [{ sql: "from 'sales.csv'" }, "Several rows have the same x"],
    [{ sql: "select range as a, range as b from range(10001)", type: "scatter" }, "gives 10001 rows"],
    [{ sql: "select range as a, range as b from range(101)" }, "100 values of x"],
    [{ sql: "select 'a' x, range::text s, 1 y from range(21)", x: "x", y: "y", series: "s" }, "20 series at most"],
    [
      {
        sql: "from (values ('a', 1, 'p'), ('b', 2, 'p'), ('b', 1, 'q'), ('a', 2, 'q')) t(x, y, s)",
        type: "line",
        series: "s",
      },
      "different orders",
    ],
    [{ title: "x".repeat(201) }, "<=200"],
    [{ save_as: "mine.svg/a.svg" }, "mine.svg/a.svg cannot exist: part of its path is a file"],
    [{ sql: "select 'a', 1, 2" }, "2 numeric columns"],
    [{ y: "totl" }, 'no column "totl"'],
    [{ type: "histogram" }, "must hold numbers"],
    [{ sql: `${BY_REGION} limit 0` }, "no rows"],
    [{ save_as: "a.pdf" }, ".svg or .png"],
    [{ save_as: "mine.svg" }, "exists already"],
  ];
  const world = await createWorld({
    files: { ...files, "mine.svg": "mine" },
    script: [...cases.map(([more]) => chart(more)), "Done."],
  });
  const { results, result } = await world.prompt();
  expect(textsOf(results)).toEqual(cases.map(([, words]) => expect.stringContaining(words)));
  expect([result.artifacts, world.read("mine.svg")]).toEqual([[], "mine"]);
});

test("the terminal shows a link and a preview of each artifact, and /artifacts opens one", async () => {
  const script = [call("query", { sql: BY_REGION, save_as: "totals.csv" }), chart(), "Done."];
  const world = await createWorld({ files, script });
  for (const name of ["xdg-open", "open"])
    chmodSync(put(join(world.root, "bin", name), `#!/bin/sh\necho "$1" > ${world.root}/opened`), 0o755);
  const terminal = await startTiller(world, BYPASS, {
    rows: 50,
    env: { PATH: `${world.root}/bin:${process.env.PATH}` },
  });
  await terminal.submit("go");
  await terminal.shows("Done.");
  expect(terminal.screen()).toMatch(
    /◆ Table totals\.csv · 2 rows · \d+ bytes\n +region +total\n +South +40\n +North +5\n +totals\.csv\n/,
  );
  expect(terminal.screen()).toMatch(/◆ Chart Totals · \d+ kB\n +South +40 +█{48}\n +North +5 +█{6}\n/);
  expect(terminal.output).toContain(`\x1b]8;;file://${world.path("totals.csv")}\x1b\\`);

  await terminal.submit("/artifacts");
  await terminal.shows("Open which?");
  terminal.press(KEYS.down + KEYS.enter);
  await terminal.shows("Opened");
  await until(
    async () =>
      (await Bun.file(join(world.root, "opened"))
        .text()
        .catch(() => "")) === `${world.path("totals.csv")}\n`,
  );
});

test("the data skill is named in one line, loads with no set-up, and gives way to the user's own", async () => {
  const script = [call("skill", { name: "data" }), "Done.", call("skill", { name: "data" }), "Done."];
  const world = await createWorld({ script });
  expect(textsOf((await world.prompt("go", [])).results)[0]).toMatch(/Profile first.*DuckDB or Spark.*root cause/s);
  const [first] = world.model.requests;
  expect([
    first.system.match(/skill \{name: 'data'\}/g).length,
    JSON.stringify(first.body.tools).includes("DuckDB"),
  ]).toEqual([1, false]);
  expect(first.system.split("\n").filter((line) => /spark|chart|DuckDB/i.test(line))).toEqual([
    expect.stringMatching(/query.*chart.*spark/),
  ]);
  world.write(".agents/skills/data/SKILL.md", "---\ndescription: Ours\n---\nOUR-WAY");
  expect(textsOf((await world.prompt("go", [])).results)[0]).toEndWith("OUR-WAY");
});

test("tiller demo data answers a question about a CSV with a table and a chart", async () => {
  const world = await createWorld({ config: null });
  const { stdout, code } = await world.run(["demo", "data"]);
  const prices = [39.9, 27.5, 64.25];
  const south = Array.from({ length: 365 }, (_, day) => (1 + ((day * 5) % 14)) * prices[(day + 14) % 3]).reduce(
    (a, b) => a + b,
  );
  expect(stdout).toMatch(/◆ Table Revenue by region.*◆ Chart Revenue by region.*█/s);
  expect(stdout).toContain(
    `South earned the most: ${south.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`,
  );
  expect(code).toBe(0);
});
