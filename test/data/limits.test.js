import { expect, spyOn, test } from "bun:test";
import { existsSync, symlinkSync, truncateSync } from "node:fs";
import { zipSync } from "fflate";
import { Engine } from "../../src/data/engine.ts";
import { authorizeSource } from "../../src/data/sources.ts";
import { defer, scratchFolder, until } from "../support/world.js";
import { ask } from "./support.js";

/** A small zip file whose directory says that it holds more. */
function zipClaiming(bytes) {
  const zip = Buffer.from(zipSync({ "xl/workbook.xml": Buffer.from("<workbook/>") }, { level: 0 }));
  zip.writeUInt32LE(bytes, zip.indexOf("PK\x01\x02") + 24);
  return zip;
}

test("a query past a limit is refused or cut, and says so", async () => {
  const workbookOf = (sql) => ({ sql, save_as: "out.xlsx" });
  const cases = [
    ["from 'wide.csv'", "2000000 at line 2"],
    ["from 'heavy.xlsx'", "over 250 MB. Save the sheet as CSV"],
    ["from 'packed.xlsx'", "over 250 MB unzipped"],
    ["from 'edited.json'", "not valid JSON"],
    ["from 'packed.csv.gz'", "more disk than data.spillMb"],
    [workbookOf("from range(1048576)"), "1048576 rows of 1 are too many for a workbook"],
    [workbookOf("select 1, 2, 3 from range(666667)"), "666667 rows of 3 are too many for a workbook"],
    [workbookOf("select repeat('x', 32768) long"), "long is too long for a workbook's cell"],
    ["select repeat('x', 301) long", /^long\nx{299,300}[^x]/],
    ["from 'odd/*.csv'", "odd/a.csv is not a regular file"],
  ];
  const { answers, world } = await ask(
    cases.map(([call]) => call),
    {
      config: { data: { spillMb: 3 } },
      files: {
        "wide.csv": `a,b\n1,${"x".repeat(2_100_000)}\n`,
        "packed.xlsx": zipClaiming(250_000_001),
        "packed.csv.gz": Bun.gzipSync("1,2\n".repeat(750_001)),
        "edited.json": `// sales\n[]${" ".repeat(50_000_000)}`,
        "odd/file": "",
      },
      prepare({ write, path }) {
        truncateSync(write("heavy.xlsx", "PK"), 250_000_001);
        symlinkSync("file/below", path("odd/a.csv"));
      },
    },
  );
  for (const [index, [, reason]] of cases.entries()) expect(answers[index].text).toMatch(reason);
  expect(existsSync(world.path("out.xlsx"))).toBe(false);
});

test("a name that stands for over 100,000 files is refused", async () => {
  const names = Array.from({ length: 100_001 }, (_, number) => `${number}.csv`);
  const scan = spyOn(Bun.Glob.prototype, "scan").mockReturnValue(names);
  defer(() => scan.mockRestore());
  const context = { cwd: scratchFolder(), signal: new AbortController().signal, authorize: () => ({}) };
  await expect(authorizeSource("*.csv", context)).rejects.toThrow("More than 100000 files match");
});

test("a fifth query waits for one of four to end", async () => {
  const [{ spawn }, engines] = [Bun, []];
  // An engine that never answers.
  const spy = spyOn(Bun, "spawn").mockImplementation((argv, options) => {
    if (!argv.includes("__data")) return spawn(argv, options);
    engines.push(spawn(["/bin/sleep", "600"], options));
    return engines.at(-1);
  });
  const engine = new Engine();
  defer(() => engine.close().finally(() => spy.mockRestore()));
  for (let count = 0; count < 5; count++) engine.namesIn("select 1", new AbortController()).catch(() => {});
  expect(engines).toHaveLength(4);
  engines[0].kill();
  await until(() => engines.length === 5);
});
