import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { scanCsv } from "../../src/data/tables/csv-scan.ts";
import { formOf } from "../../src/data/tables/value-forms.ts";
import { scratchFolder } from "../support/world.js";
import { ask } from "./support.js";

const PADDING = "m".repeat(1000);
/** Makes a file large, with ends that do not reach its middle. */
const MANY = 50;

/** What fills a column, and other ways to write a value of its kind. */
const KINDS = [
  [["10", "-7"], "0", "-0", "5.0", "5.00", "5.000", "1.5", "007", "+5", "12E3", "1e3", "0x1F", "1_0", "9".repeat(19)],
  [["1".repeat(20), "5"], "9".repeat(39), "5.5"],
  [["0.5", "12.25"], "5", "5.", ".5", "1e-5", "1.5E3", "12E3", "NaN", "-Infinity", "038.9", "12345678901234567.89"],
  [["0.5", "NA"], "na", "n/a", "NaN", "N", ""],
  [["12345678901234567.25", "1.5"], "1.2500", "1.255", "1.2501", "01.5"],
  [["1.234,5", "12,25"], "1.234", "1.5", "1,234.5", "9007199254740993", "0,5"],
  [["2026-01-31", "1999-10-01"], "2026-02-30", "0000-00-00", "0001-01-01", "2026-1-5", "2026-01-31 10:00:00", "epoch"],
  [["2026-01-31", "-"], "2026-02-30", "--"],
  [["31.01.2026", "1.2.2026"], "30.02.2026", "1.2.26", "2026-01-31"],
  [
    ["2026-01-31 10:00:00", "2026-01-31T10:00:00.5"],
    "2026-01-31",
    "2026-01-31 10:00:00.1234567",
    "2026-01-31 24:00:00",
  ],
  [["2026-01-31T10:00:00Z", "2026-01-31 10:00:00+02"], "2026-01-31 10:00:00.1234560+0530", "2026-01-31 10:00:00"],
  [["true", "FALSE"], "True", "yes", "1", "t"],
  [["north", "é"], "e\u0301", "'=1", "'s", "ア", "\u212b", "α\0β", "a\nb", '5" pipe', '"a" "b"', ""],
];
const SIGNS = [..."0019.,-+eE:T \t\u00a0\u3000\v\"';\\"];

const VALUES = KINDS.flatMap(([usual, ...others]) => others.map((value) => ({ usual, value })));
const slips = fc.record({ sign: fc.constantFrom(...SIGNS), at: fc.constantFrom(0, 1, 3, 99) });
const dresses = fc.record({
  isQuoted: fc.boolean(),
  before: fc.constantFrom("", "", "", " ", "  "),
  delimiter: fc.constantFrom(",", ";", "\t"),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  isLast: fc.boolean(),
});

/** Each value once, and some with a stray sign in them. */
async function sampleCases(seed) {
  const slipped = await fc.sample(fc.tuple(fc.constantFrom(...VALUES), slips), { seed, numRuns: 15 });
  const values = [...VALUES, ...slipped.map(([each, slip]) => ({ ...each, slip }))];
  const worn = await fc.sample(dresses, { seed, numRuns: values.length });
  return values.map((each, index) => ({ ...each, ...worn[index] }));
}

function fileOf({ usual, value, slip, isQuoted, before, delimiter, lineEnd, isLast }, repeats) {
  const field = (text, isQuoted) =>
    isQuoted || text.includes(delimiter) || text.includes("\n") ? `"${text.replaceAll('"', '""')}"` : text;
  const line = (cell, other = PADDING) => (isLast ? [other, cell] : [cell, other]).join(delimiter) + lineEnd;
  const odd = slip ? value.slice(0, slip.at) + slip.sign + value.slice(slip.at) : value;
  const half = usual.map((text) => line(field(text))).join("");
  return line("v", "m") + half.repeat(repeats) + line(before + field(odd, isQuoted)) + half.repeat(repeats);
}

test("whatever value lies in the middle of a large file, the answer is that of a small file", async () => {
  const cases = await sampleCases(20270102);
  const files = Object.fromEntries(
    cases.flatMap((each, index) => [
      [`small${index}.csv`, fileOf(each, 3)],
      [`large${index}.csv`, fileOf(each, MANY)],
    ]),
  );
  const { answers } = await ask(
    Object.keys(files).map((name) => `select distinct typeof(v), to_json(v) from '${name}' order by 2`),
    { files },
  );
  expect(answers.filter(({ rows }) => rows.length > 1).length).toBeGreaterThan(cases.length);
  for (const [index, each] of cases.entries())
    expect(answers[2 * index + 1].rows, JSON.stringify(each)).toEqual(answers[2 * index].rows);
}, 90_000);

test("a large file as programs write it is read in place", async () => {
  const rows = (...values) => values.map((value) => `${PADDING},${value}\n`).join("");
  const around = (usual, middle) => `m,v\n${rows(...usual).repeat(600)}${rows(middle)}${rows(...usual).repeat(600)}`;
  const cases = {
    "pandas.csv": [around(["1.0", ""], "7.0"), "7 | 1201"],
    "r.csv": [around(["1.5", "NA"], "7"), "7 | 1201", /column v has NULL for "NA"\.\]/],
    "spaced.csv": [around([" 1", ' "2"'], " 7 "), "7 | 2401"],
    "german.csv": [around(['"1.234,5"', "-"], '"7.000"'), "7000 | 1201"],
    "stamps.csv": [
      around(["2026-01-31T10:00:00Z"], "2026-02-01T00:00:00.1234560Z"),
      "2026-02-01 00:00:00.123456+00 | 1201",
    ],
    "padded.csv": [around(["a"], '" z\u00a0"'), "z | 1201"],
    "gap.csv": [around(["a"], ""), "a | 1200"],
    "lines.csv": [around([`"${"a,b\n".repeat(400)}"`], "z"), "z | 1201"],
    "notes.csv": [around([`"one,\n${'two ""2""\n'.repeat(30)}"`], "z"), "z | 1201"],
    "packed.csv.gz": [
      Bun.gzipSync(`m,v
${rows("a").repeat(300)}m, z
${rows("a").repeat(300)}`),
      "z | 601",
    ],
    "unbroken.csv": [`${around(["1"], "1")}m,7`, "7 | 1202"],
    "elsewhere.csv": [
      around(["1"], "7")
        .replaceAll(`${PADDING},`, `1,${PADDING},`)
        .replace("m", "n,m")
        .replace(/1(?=,m+,7)/, "one"),
      "7 | 1201",
    ],
    "long.csv": [`m,v\n${`${PADDING.repeat(10)},1\n`.repeat(400)}`, "1 | 400"],
    "chosen.csv#dates=mdy": [around(["1/2/2026"], "2/1/2026"), "2026-02-01 | 1201"],
    "word.csv": [around(["1"], "seven"), undefined, /more disk than data.spillMb/],
  };
  const { answers } = await ask(
    Object.keys(cases).map((name) => `select max(v), count(v) from '${name}'`),
    // There is no room for a clean copy.
    {
      config: { data: { spillMb: 1 } },
      files: Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [name.split("#")[0], text])),
    },
  );
  for (const [index, [name, [, row, said = /./]]] of Object.entries(cases).entries()) {
    expect(answers[index].rows[0], `${name}: ${answers[index].text}`).toBe(row);
    expect(answers[index].text, name).toMatch(said);
  }
});

test("what the ends of a large file do not settle is not guessed", async () => {
  const around = (usual, middle) =>
    `m,v\n${`m,${usual}\n`.repeat(20_000)}m,${middle}\n${`m,${usual}\n`.repeat(20_000)}`;
  const { answers } = await ask(
    [
      "select max(v) from 'monthly.csv'",
      "select count(*) from 'never.csv' where v <> '9999-99-99'",
      "select max(v) from 'boxed.csv'",
      "from 'half.csv' limit 1",
      "select max(columns(*)) from 'half.csv'",
    ],
    {
      files: {
        "monthly.csv": around("1/1/2026", "2/1/2026"),
        "never.csv": around("2026-01-01", "9999-99-99"),
        "boxed.csv": `sep=│\n${around("1", "1.5").replaceAll(",", "│")}`,
        "half.csv": around("1", "1.5"),
      },
    },
  );
  expect(answers[0].text).toContain("column v is ambiguous");
  expect(answers.slice(1).map(({ rows }) => rows[0])).toEqual(["40000", "1.5", "m | 1", "m | 1.5"]);
  expect(answers[3].notes).toContain("column v is BIGINT at the file's ends, but not all through");
});

test("a value is judged wherever it lies, also across the pieces and lanes of a scan", async () => {
  const forms = [formOf({ type: "BIGINT", isPlain: true }), undefined];
  const [row, count] = ['100,"a\nb"\r\n', 30_000];
  const seams = [0, 1, 2, 3].flatMap((lane) => [0, 65_000 / row.length].map((rows) => (lane * count) / 4 + rows));
  for (const usual of [row, row.replace("\n", " ")])
    for (const at of seams.flatMap((seam) => [-1, 0, 1].map((by) => (Math.floor(seam) + by + count) % count))) {
      const path = join(scratchFolder(), "a.csv");
      writeFileSync(path, usual.repeat(at) + usual.replace("100", "1.5") + usual.repeat(count - at - 1));
      const scan = { path, dialect: { delimiter: ",", escape: '"' }, skip: 0, forms, dropsEmptyLines: true };
      expect((await scanCsv(scan, new AbortController().signal)).blemishes).toEqual([new Set(["misfit"]), new Set()]);
    }
});

test("whatever row lies in a large file, and however its lines end, the answer is that of a small file", async () => {
  const cases = {
    comment: { head: "# exported\nk,v,t\r\n", usual: "f,1,a\r\n" },
    declared: { head: "sep=,\r\nk,v,t\n" },
    echoed: { usual: "f,1,a\r\n" },
    wrapped: { head: 'k,v,"t\nu"\r\n', usual: "f,1,a\r\n" },
    headless: { head: '"f\ng",1,a\r\n', usual: "f,1,a\r\n", choice: "#header=0", list: "count(*)" },
    mac: { head: "k,v,t\r", usual: "f,1,10:00\r", odd: "Total,,10:00\rTotal Energies,5,oil\r" },
    returned: { odd: '"a\rb",5,Total Energies\n"c\rTotal Energies",5,oil\n' },
    shifted: { usual: "f,1,\n", odd: "x,1,500,\n", said: "wrong columns" },
    remark: { head: "k,v,t,\n", usual: "f,1,a,\n", odd: "x,5,Smith, John\n", list: "max(columns(*))" },
    marks: { usual: "f,1.250,1\n", odd: 'x,2.500,"1,5"\n', list: "max(v)" },
    subtotal: { odd: '"Acme, Inc. Total",MANY,\n', said: "Left out as totals" },
    header: { head: '"Name, last",v,t\n', odd: '"Name, last",v,t\n', list: "count(*)" },
    words: { usual: "f,g,a\n", odd: "k,v,t\n", list: "count(*)" },
    years: { head: "k,2025,2026\n", usual: "f,1,2\n", odd: "k,2025,2026\n", choice: "#header=1", list: "count(*)" },
    spaced: { odd: "k, v, t\n", list: "count(*)" },
    quoted: { odd: '"k",v,"t"\n', list: "count(*)" },
    empty: { odd: "\n", choice: "#rows=all" },
  };
  const [files, sqls] = [{}, []];
  for (const [name, each] of Object.entries(cases))
    for (const many of [20, 10_000]) {
      const { head = "k,v,t\n", usual = "f,1,a\n", odd = "", choice = "", list } = each;
      files[`${name}${many}.csv`] = head + usual.repeat(many) + odd.replace("MANY", many) + usual.repeat(many);
      const totals = (list ?? "count(*), sum(v)").replaceAll(/(count|sum)\(.\)/g, `$& - ${2 * many}`);
      sqls.push(`select ${totals} from '${name}${many}.csv${choice}'`);
    }
  const { answers } = await ask(sqls, { files });
  for (const [index, [name, { said = "1 row" }]] of Object.entries(cases).entries()) {
    const [small, large] = answers.slice(2 * index);
    expect(large.rows, name).toEqual(small.rows);
    expect(large.notes, name).toContain(said);
    expect(large.notes, name).not.toContain("NaN");
  }
});

test("values of many lines are read, though they look like rows, in place and from a clean copy", async () => {
  const rows = Array.from(
    { length: 9000 },
    (_, id) => `${id},"${"some words, and more\n".repeat(20 + (id % 90))}end"\n`,
  );
  const { answers } = await ask(
    ["a", "b"].map((name) => `select count(*), count(distinct body) from '${name}.csv'`),
    { files: { "a.csv": `id,body\n${rows.join("")}`, "b.csv": `id,body\n,\n${rows.join("")}` } },
  );
  expect(answers.map(({ rows }) => rows[0])).toEqual(["9000 | 90", "9000 | 90"]);
});

test("a note from the start of a large file gives no count", async () => {
  const { answers } = await ask(["select count(v) from 'a.csv'"], {
    files: { "a.csv": `k,v\n${"f,1.5\nf,NaN\n".repeat(10_000)}` },
  });
  expect(answers[0].notes).toContain('has "NaN" in line 3, and maybe more,');
});

test("each word for a total is found among the texts of a large file", async () => {
  const words =
    "Total|SUBTOTALS|Gesamt|ZWISCHENSUMME|Sum|suma|Totaal|SOMME|Итого|ИТОГО|合计|合計|总计|Toto Total".split("|");
  const half = "north,1\n".repeat(7000);
  const files = Object.fromEntries(words.map((word, index) => [`${index}.csv`, `k,n\n${half}${word},7000\n${half}`]));
  const { answers } = await ask(["select count(*) from '*.csv'"], { files });
  expect(answers[0].rows).toEqual([`${14_000 * words.length}`]);
});
