import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Database } from "../../src/data/engine/database.ts";
import { KEYS, startTiller } from "../support/terminal.js";
import { createWorld, defer, put, ROOT, scratchFolder } from "../support/world.js";
import { ask, query } from "./support.js";

const HIDDEN = "word\nhidden\n";

test("a query reads no file that the rules keep from the model", async () => {
  const calls = [
    "from 'data/private.csv'",
    "from 'data/*.csv'",
    "from 'data'",
    "from 'link.csv'",
    "from 'links/*.csv'",
    "from '../outside.csv'",
    "from read_text('.env')",
    "from read_csv(['data/open.csv', 'data/private.csv'], header = true)",
    "with t as (select (from 'data/private.csv')) from t",
    { profile: "data/private.csv" },
  ];
  const { answers, results } = await ask([...calls, "from 'data/o*.csv'"], {
    args: [],
    files: { "data/open.csv": "word\nopen\n", "data/private.csv": HIDDEN, ".env": HIDDEN, "links/a.csv": "word\na\n" },
    config: { permissions: { deny: ["Read(data/private.csv)"] } },
    prepare(world) {
      symlinkSync("data/private.csv", world.path("link.csv"));
      symlinkSync(put(join(world.root, "outside.csv"), HIDDEN), world.path("links/b.csv"));
    },
  });
  expect(results.map(({ status }) => status)).toEqual([...calls.map(() => "refused"), "ok"]);
  expect(answers.map(({ text }) => text).join()).not.toContain("hidden");
});

test("a pattern cannot climb out of the folder that was allowed", async () => {
  const patterns = ["d*/../../outside.csv", "{..,data}/outside.csv", "d*/.{.,}/.{.,}/outside.csv", "**/../../o*.csv"];
  const { answers } = await ask(
    patterns.map((pattern) => `from '${pattern}'`),
    { args: [], files: { "data/a.csv": "word\na\n" }, prepare: ({ root }) => put(join(root, "outside.csv"), HIDDEN) },
  );
  expect(answers[0].text).toContain("has .. after a wildcard");
  expect(answers.map(({ text }) => text).join()).not.toContain("hidden");
});

test("only a SELECT over paths that are written out runs", async () => {
  const refusals = {
    "copy (select 1) to 'out.csv'": "one SELECT",
    "select 1; set threads = 1": "one SELECT",
    "attach 'out.csv'": "one SELECT",
    "from read_csv('a' || '.csv')": "Write out the path",
    "from query('from ''a.csv''')": "query is not available",
    "from glob('*')": "glob is not available",
    "select getenv('HOME')": "getenv does not exist",
    "selec 1": "Parser Error",
    "from 'b.csv'": "b.csv does not exist",
  };
  const { answers, world } = await ask(Object.keys(refusals), { files: { "a.csv": HIDDEN } });
  expect(answers.map(({ text }) => text)).toEqual(Object.values(refusals).map((text) => expect.stringContaining(text)));
  expect(existsSync(world.path("out.csv"))).toBe(false);
});

test("the engine itself reaches only the allowed files", async () => {
  globalThis.DUCKDB_PATH = Bun.resolveSync("@duckdb/node-api", ROOT);
  const folder = scratchFolder();
  const [allowed, other] = ["a.csv", "b.csv"].map((name) => put(join(folder, name), HIDDEN));
  const database = await Database.open(folder, { memoryMb: 100, spillMb: 1 });
  defer(() => database.close());
  await database.confine([allowed]);
  expect(await database.count(`'${allowed}'`)).toBe(1);
  const failureOf = (sql) => database.run(sql).catch((error) => error.message);
  expect(await failureOf(`from '${other}'`)).toStartWith("Permission Error");
  expect(await failureOf(`from '${database.folder}/../b.csv'`)).toStartWith("Permission Error");
  expect(await failureOf("set enable_external_access = true")).toContain("locked");
});

test("a pattern outside the project takes one question", async () => {
  const world = await createWorld({ script: [query("select sum(n) from '../parts/*.csv'"), "All done."] });
  for (const n of [1, 2, 3]) put(join(world.root, `parts/${n}.csv`), `n\n${n}\n`);
  const terminal = await startTiller(world);
  await terminal.submit("go");
  await terminal.answer("outside the project", KEYS.enter);
  await terminal.shows("All done.");
  expect(world.model.requests[1].results).toEqual(["sum(n)\n6\n[1 row.]"]);
});
