import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { ask, expectTables } from "./support.js";

const part = (number, write = 0) => `part-0000${number}-0000000${write}-1111-2222-3333-444444444444-c000.csv`;

test("a folder whose write has not ended is noted, however it is named", async () => {
  const files = { "done/0.csv": "n\n1\n", "done/_SUCCESS": "", "again/_SUCCESS": "" };
  for (const name of ["cut/y=1/0.csv", "cut/_temporary/0/y=1/1.csv", "again/0.csv", "again/_temporary/0/1.csv"])
    files[name] = "n\n1\n";
  const tables = ["'cut'", "'cut/y=1'", "'c*/y=*/*.csv'", "read_csv('cut/y=1/*', header = true)", "'again'", "'done'"];
  const { answers } = await ask(
    tables.map((table) => `select sum(n) from ${table}`),
    { files, prepare: (world) => utimesSync(world.path("again/_SUCCESS"), 1, 1) },
  );
  expect(answers.map(({ rows, notes }) => [...rows, /(\w+) may be incomplete/.exec(notes)?.[1]])).toEqual(
    ["cut", "cut", "cut", "cut", "again", undefined].map((name) => ["1", name]),
  );
});

test("a backslash escapes in Spark's parts, and only where the whole file is written so", async () => {
  const spark = String.raw`"say \"hi\", ok",1
C:\dir\,2
"x, C:\\dir\\",3
"5\"",4
`;
  const standard = String.raw`"C:\dir\",1
"\\host\",2
"a\""b",3
`;
  const sparkRows = ['say "hi", ok', "C:\\dir\\", "x, C:\\dir\\", '5"'];
  const standardRows = ["C:\\dir\\", "\\\\host\\", 'a\\"b'];
  await expectTables(
    {
      [part(0)]: [`k,n\n${spark}`, sparkRows, /read as an escape/],
      [`${part(1)}.gz`]: [Bun.gzipSync(`k,n\n${spark}`), sparkRows, /read as an escape/],
      [part(2)]: [`k,n\n${spark.repeat(5000)}`, sparkRows, /read as an escape/],
      [part(3)]: [`k,n\n${"C:\\dir\\,2\n".repeat(20_000)}${spark}`, sparkRows, /read as an escape/],
      [part(4)]: [`k,n\n${standard}`, standardRows],
      [part(5)]: ['k,n\n"dir\\",1\n"b\\",2\n', ["dir\\", "b\\"]],
      [`${part(6)}#escape=quote`]: ['k,n\n"a\\\\b",1\n', ["a\\\\b"]],
      "standard.csv": [`k,n\n${standard}`, standardRows],
      "renamed.csv": [`k,n\n${spark}`, [], /add #escape=backslash/],
      "chosen.csv#escape=backslash": [`k,n\n${spark}`, sparkRows],
    },
    (name) => `select k from '${name}' group by k order by min(n)`,
  );
});

test("parts that begin with different rows have no header, unless each write has its own", async () => {
  const folders = {
    words: [{ "part-00000.csv": "ann,rome\nbob,oslo\n", "part-00001.csv": "cy,bern\ndi,riga\n" }, 4, "column0"],
    twice: [{ [part(0)]: "a,x\nb,y\n", [part(1)]: "a,x\n", [`k=1/${part(2)}`]: "c,z\n" }, 4, "column0"],
    nulls: [{ [part(0)]: "a,\nb,1\n", [part(1)]: "c,2\n" }, 3, "column0"],
    zipped: [
      Object.fromEntries(["", "a,x\n", "b,y\n"].map((text, at) => [`${part(at)}.gz`, Bun.gzipSync(text)])),
      2,
      "column0",
    ],
    appended: [{ [part(0, 1)]: "a,x\nb,y\n", [part(0, 2)]: "c,z\n" }, 3, "column0"],
    headed: [{ [part(0)]: "k,v\n", [part(1)]: "k,v\na,x\n" }, 1, "k"],
    renamed: [{ [part(0, 1)]: "k,v\na,x\n", [part(1, 1)]: "k,v\nb,y\n", [part(0, 2)]: "k,n\nc,1\n" }, 3, "k"],
  };
  const files = Object.fromEntries(
    Object.entries(folders).flatMap(([folder, [parts]]) =>
      Object.entries(parts).map(([name, content]) => [`${folder}/${name}`, content]),
    ),
  );
  const counts = Object.entries(folders).map(
    ([name, [, , first]]) => `select count(${first}), count(*) from '${name}'`,
  );
  const { answers } = await ask([...counts, "select count(*) from 'words#header=1'"], { files });
  expect(answers.map(({ rows, text }) => rows[0] ?? text)).toEqual([
    ...Object.values(folders).map(([, count]) => `${count} | ${count}`),
    "2",
  ]);
  expect(answers[0].notes).toContain("read with no header");
});

test("a part is not tidied as a spreadsheet is, and a header that nothing proves is noted", async () => {
  const [none, doubt] = [/are read with no header/, /first row of each of Spark's parts is taken for a header/];
  const cases = [
    ["East,\nWest,5\nNorth,7\n", 3, none],
    [`East,\n${"West,5\n".repeat(20_000)}`, 20_001, none],
    [",\nWest,5\n", 2, none],
    ["a,b,,,\nc,d,1,2,3\ne,f,4,5,6\n", 3, none],
    ["East,open\nWest,open\n", 2, none],
    ["East,open\nWest,shut\n", 1, doubt],
    ["East,2025,2026\nWest,1,2\n", 1, doubt],
    ["k,n\na,1\nb,2\nTotal,3\n,\n", 4],
    [",n\na,1\n", 1],
    ["k\n1;2\n3;4\n", 2, doubt],
  ];
  await expectTables(
    {
      ...Object.fromEntries(cases.map(([text, count, said], at) => [`${at}/${part(0)}`, [text, [`${count}`], said]])),
      "part-00000.txt": ["East\nWest\n", ["2"]],
    },
    (name) => `select count(*) from '${name}'`,
  );
  const files = { [`t/d=1/${part(0)}`]: "a;x\nb;y\n", [`t/d=2/${part(0)}`]: "a;x\nc;z\n", [part(0)]: "k;n\na;1.125\n" };
  const { answers } = await ask(["from 't'", `select n + 1 from '${part(0)}'`], { files });
  expect(answers[0].notes).toMatch(doubt);
  expect(answers[1].rows).toEqual(["2.125"]);
});
