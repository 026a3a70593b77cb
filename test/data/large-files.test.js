import { expect, test } from "bun:test";
import { bash } from "../support/script.js";
import { createWorld } from "../support/world.js";
import { ask, expectTables, query } from "./support.js";

test("one odd row in the middle of a large file is not misread", async () => {
  const half = "north,10,2026-01-01,0.5\n".repeat(6000);
  const around = (row) => `k,n,day,x\n${half}${row}\n${half}`;
  const answer = (count, sum, least = "10", day = "2026-01-01") => [`${count} | 1 | ${sum} | ${least} | ${day}`];
  await expectTables(
    {
      "clean.csv": [around("north,10,2026-01-01,0.5"), answer(12001, "6000.5")],
      "spaces.csv": [around(" north ,10,2026-01-01,0.5"), answer(12001, "6000.5")],
      "fraction.csv": [around("north,1.5,2026-01-01,0.5"), answer(12001, "6000.5", "1.5")],
      "code.csv": [around("north,007,2026-01-01,0.5"), answer(12001, "6000.5", "007")],
      "time.csv": [
        around("north,10,2026-01-01 10:00,0.5"),
        answer(12001, "6000.5", "10", "2026-01-01 10:00:00"),
        /converted/,
      ],
      "german.csv": [
        around("north,10,2026-01-01,0.5")
          .replaceAll(",", ";")
          .replaceAll(".", ",")
          .replaceAll("2026-01-01", "1.1.2026"),
        answer(12001, "6000.5"),
        /0.5 was "0,5"\./,
      ],
      "subtotal.csv": [around("Subtotal,60000,,3000"), answer(12000, "6000"), /totals.*line 6002/],
      "grand.csv": [around("GRAND TOTAL,60000,2026-01-01,3000"), answer(12000, "6000"), /totals.*line 6002/],
      "group.csv": [around('"north total",60000,2026-01-01,3000'), answer(12000, "6000"), /totals.*line 6002/],
      "unread.csv": [around("north,60000,Summe,3000"), answer(12000, "6000"), /totals.*line 6002/],
      "quoted.csv": [around('  "north",10,2026-01-01,0.5'), answer(12001, "6000.5")],
      "thousand.csv": [around("north,1.500,2026-01-01,0.5"), answer(12001, "6000.5", "1.5")],
      "gap.csv": [around(",,,"), answer(12000, "6000"), /empty: line 6002/],
      "missing.csv": [around("north,10,2026-01-01,n/a"), answer(12001, "6000"), /"n\/a" in line 6002/],
      "long.csv": [around("north,10,2026-01-01,0,5"), [], /Line 6002 has 5 fields/],
      "total.csv": [`${around("")}Total,120000,,6000\n`, answer(12000, "6000"), /totals.*line 12003/],
      "autosum.csv": [`${around("")},120000,,6000\n`, answer(12000, "6000"), /totals.*line 12003/],
      "title.csv": [`Report\n\n${around("")}`.replaceAll("\n", "\r\n"), answer(12000, "6000"), /starts in line 3/],
    },
    (name) => `select count(*), count(distinct k), sum(x), min(n), max(day) from '${name}'`,
  );
});

test("a text in a large file is tidied as in a small one, wherever it stands", async () => {
  const padded = [..." \t\u00a0\u2003\ufeff\u3000\n\r"].flatMap((space) => [`${space}-é`, `-é${space}`]);
  const spellings = [...padded, "-e\u0301", "'-é"].flatMap((text) => [
    `"${text}"`,
    ...(/[\r\n]/.test(text) ? [] : [text]),
  ]);
  const half = `-é,${"m".repeat(500)},-é\n`.repeat(100);
  const around = (row) => `a,m,z\n${half}${row}\n${half}`;
  const contents = spellings.flatMap((text) => [
    around(`${text},m,-é`),
    around(`-é,m,${text}`),
    around(`-é,m,${text}`).replaceAll(/\n(?=-é,|$)/g, "\r\n"),
    `${around("-é,m,-é")}-é,m,${text}`,
  ]);
  const files = Object.fromEntries(contents.map((content, index) => [`${index}.csv`, content]));
  const { answers } = await ask(["select distinct a, z from '*.csv'"], { files });
  expect(answers[0].text).toBe("a | z\n-é | -é\n[1 row.]");
});

test("what was learnt of a large file is forgotten when it changes", async () => {
  const half = "north,10\n".repeat(6000);
  const count = query("select count(*), count(distinct k), max(n) from 'a.csv'");
  const files = {
    "a.csv": `k,n\n${half}north,10\n${half}`,
    "padded.csv": `k,n\n${half}north ,9\n${half}`,
    "total.csv": `k,n\n${half}Total,60000\n${half}`,
    "turned.csv": `n,k\n${"20,north\n".repeat(12_001)}`,
  };
  const changes = ["padded", "total", "turned"].flatMap((name) => [bash(`cp ${name}.csv a.csv`), count]);
  const { results } = await (await createWorld({ files, script: [count, ...changes, "Done."] })).prompt();
  expect(results.flatMap(({ preview }) => preview?.rows[0].join() ?? [])).toEqual([
    "12001,1,10",
    "12001,1,10",
    "12000,1,10",
    "12001,1,20",
  ]);
});

test("a code or a long number among the doubles of a large file keeps its digits", async () => {
  const half = "250.01,a\n".repeat(6000);
  const around = (row) => `x,k\n${half}${row}\n${half}`;
  const turned = (row) => around(row).replace(/(.+),(.+)/g, "$2,$1");
  await expectTables(
    {
      "first.csv": [around("038.9,b"), ["038.9"], /is text/],
      "last.csv": [turned("038.9,b"), ["038.9"], /is text/],
      "quoted.csv": [turned('"007",b'), ["007"]],
      "spaced.csv": [turned(" 007,b"), ["007"]],
      "elsewhere.csv": [around("0.5,b\n1.5,007"), ["0.5"]],
      "word.csv": [around("some,b\n1.5,007"), ["some"], /is text/],
      "long.csv": [around("12345678901234567.89,b"), ["12345678901234567.89"]],
      "german.csv": [
        around("9007199254740993,b").replaceAll(",", ";").replaceAll(".", ","),
        ["9007199254740993.00"],
        /converted/,
      ],
    },
    (name) => `select x from '${name}' where k = 'b'`,
  );
});

test("a filter finds the one value of a large file that its ends gave no hint of", async () => {
  const half = "1001,2026-01-10,4\n".repeat(3000);
  const filters = [
    "sku = 'A-17'",
    "sku like 'A%'",
    "day = timestamp '2026-01-10 13:00'",
    "day > '2026-01-10' and day < '2026-01-10 23:59'",
    "n * 2 = 5",
  ];
  const { answers } = await ask(
    filters.map((filter) => `select count(*) from 'a.csv' where ${filter}`),
    { files: { "a.csv": `sku,day,n\n${half}A-17,2026-01-10 13:00:00,2.5\n${half}` } },
  );
  expect(answers.map(({ rows }) => rows.join())).toEqual(filters.map(() => "1"));
});

test.each([
  ["another file", "select max(since) from 'b.csv'"],
  ["its first rows", "select max(day) from (from 'a.csv' limit 5)"],
])("a filter finds that value though the query also reads %s", async (_, other) => {
  const half = "1001,2026-01-10\n".repeat(20_000);
  const { answers } = await ask(
    [`select count(*), (${other}) is null from 'a.csv' where day = timestamp '2026-01-10 13:00'`],
    { files: { "a.csv": `sku,day\n${half}7,2026-01-10 13:00:00\n${half}`, "b.csv": `sku,since\n${half}` } },
  );
  expect(answers[0].rows).toEqual(["1 | false"]);
});

test("a column whose type the ends of a large file do not tell is typed by all its values", async () => {
  const half = "north,\n".repeat(8000);
  await expectTables(
    {
      "sparse.csv": [`k,n\n${half}north,9\nnorth,10\n${half}`, ["19 | 10"]],
      "r.csv": [`k,n\n${half}north,9\nnorth,10\n${half}`.replaceAll(",\n", ",NA\n"), ["19 | 10"], /NULL for "NA"/],
      "empty.csv": [`k,n\n${half}${half}`, ["NULL | NULL"]],
      "header.csv": ["k,n\n", ["NULL | NULL"]],
    },
    (name) => `select sum(n), max(n) from '${name}'`,
  );
  const { answers } = await ask(["select sum(n) from 'a.csv'", "select max(n) from 'b.csv#types=text'"], {
    files: { "a.csv": `k,n\nnorth,about 5\n${"north,5\n".repeat(16_000)}`, "b.csv": `k,n\n${half}north,9\n${half}` },
  });
  expect(answers[1].rows).toEqual(["9"]);
  expect(answers[0].notes).toContain('"about 5" in line 2 is not a number');
});

test("a total or a header inside a large file is found, whichever columns the query uses", async () => {
  const half = "north,tea,10\n".repeat(6000);
  const around = (row) => `k,item,n\n${half}${row}\n${half}`;
  await expectTables(
    {
      "item.csv": [around("north,Total,60000"), ["12000"], /totals.*line 6002/],
      "joined.csv": [around("k,item,n"), ["12000"], /repeat of the header: line 6002/],
      "spaced.csv": [around("k,item,n").replaceAll(",", ", "), ["12000"], /repeat of the header/],
      "mixed.csv": [around("k,item,n").replaceAll("k,", '"k",'), ["12000"], /repeat of the header/],
      "stray.tsv": [`"Big" report\n${around("north,tea,10").replaceAll(",", "\t")}`, ["12001"], /starts in line 2/],
      "broken.csv": [around("north,tea,10").replace("item", '"the\nitem"'), ["12001"]],
      "firm.csv": [around("Total Energies,oil,10"), ["12001"], /Kept as data.*line 6002/],
      "alike.csv": [around("north,tea,10").replace("north", "NORTH"), ["12001"], /only in case.*line 3/],
      "blank.csv": [around(" , , "), ["12000"], /empty: line 6002/],
      "word.csv": [around("north,the sum of it,10"), ["12001"]],
    },
    (name) => `select count(k) from '${name}'`,
  );
});

test("a large file's clean copy is used again only until the file changes", async () => {
  const content = (last) => `k,n\n${"a long name of a thing,n/a\n".repeat(10_000)}b,${last}\n`;
  const sum = query("select sum(n) from 'a.csv'");
  const world = await createWorld({
    files: { "a.csv": content(1), "b.csv": content(2) },
    script: [sum, sum, bash("cp b.csv a.csv"), sum, "Done."],
  });
  const { results } = await world.prompt();
  expect(results.map(({ preview }) => preview?.rows[0][0])).toEqual(["1", "1", undefined, "2"]);
});
