import { expect, test } from "bun:test";
import { ask } from "./support.js";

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

test("Parquet files that differ in a column's type are named, if the query uses it", async () => {
  const part = (name, n) => ({ sql: `select ${n}, {n: 'x'} s, 1 k`, save_as: `t/${name}.parquet` });
  const parts = [part("a", "10 n"), part("b", "11 n"), part("c[1]", "'9' N")];
  const { answers } = await ask([...parts, "select max(n) from 't'", "select k, s from 't'"]);
  expect(answers[3].notes).toContain(
    "n is VARCHAR, since its type differs: INTEGER in t/a.parquet, VARCHAR in t/c[1].parquet.",
  );
  expect(answers[4].notes).toBe("[3 rows.]");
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

/** Saves each select as a part, in a partition of its own. */
const partsOf = (folder, selects) =>
  selects.map((sql, at) => ({ sql: `select ${sql}`, save_as: `${folder}/p=${at}/0.parquet` }));

/** Each case is the values of `n` in a folder's parts, and more. Resolves with the answers to `sqls` for each. */
async function askParts(cases, sqls) {
  const entries = Object.entries(cases);
  const saves = entries.flatMap(([name, [values]]) =>
    partsOf(
      name,
      values.map((value) => `${value} n, 1 k`),
    ),
  );
  const { answers } = await ask([...saves, ...entries.flatMap(([name]) => sqls(name))]);
  return answers.slice(saves.length);
}

test("Parquet files whose types differ keep every value", async () => {
  const cases = {
    cents: [["100::decimal(38,0)", "19.99::decimal(10,2)", "0.49::decimal(10,2)"], "100.00 19.99 0.49"],
    scales: [["1::decimal(38,2)", "0.0049::decimal(38,18)"], "1.000000000000000000 0.004900000000000000"],
    huge: [["1e30::varchar::decimal(38,0)", "5::decimal(38,18)"], `1${"0".repeat(30)} 5`],
    long: [["123456789::bigint", "0.5::float"], "123456789 0.5"],
    int: [["16777217", "0.5::float"], "16777217 0.5"],
    whole: [["9007199254740993", "2::double"], "9007199254740993 2"],
    both: [["9007199254740993", "0.1::double"], "9007199254740993.000000000000000000 0.100000000000000000"],
    price: [["19.99::decimal(38,18)", "0.1::double"], "19.99 0.1"],
    signs: [["-1::tinyint", "18446744073709551615::ubigint"], "-1 18446744073709551615"],
    unset: [["null::int", "date '2026-01-31'", "null"], "NULL 2026-01-31 NULL"],
    placeholder: [["null::varchar", "9::double"], "NULL 9"],
    single: [["19.99::float", "19.99::double"], "19.99 19.99"],
    grown: [["{a: 1}", "{a: 2, b: 3}"], "{'a': 1, 'b': NULL} {'a': 2, 'b': 3}"],
  };
  const answers = await askParts(cases, (name) => [`select n from '${name}' order by p`]);
  expect(answers.map(({ rows, text }) => rows.join(" ") || text)).toEqual(Object.values(cases).map(([, rows]) => rows));
});

test("a Parquet column that no type holds is refused by name, and the others can be used", async () => {
  const cases = {
    digits: [["1e30::varchar::decimal(38,0)", "0.123456789::decimal(38,18)"]],
    range: [["9007199254740993", "1e-30"]],
    days: [["date '2026-01-31'", "5::bigint"]],
    list: [["[1]", "1"]],
    words: [["[1]", "'a'"]],
    record: [["{a: 1}", "1"]],
    inner: [["{a: 1e36::varchar::decimal(38,0)}", "{a: 0.125}"]],
  };
  const answers = await askParts(cases, (name) => [
    `select max(n) from '${name}'`,
    `select sum(k), sum(p) from '${name}'`,
    `select p, * from '${name}' order by p`,
  ]);
  for (const [at, name] of Object.keys(cases).entries()) {
    const [named, others, all] = answers.slice(at * 3);
    expect(named.text).toMatch(new RegExp(`^Column n .* in ${name}/p=0/0.parquet, .* in ${name}/p=1/0.parquet. Query`));
    expect([others.rows, others.notes]).toEqual([["2 | 1"], "[1 row.]"]);
    expect([all.rows.length, all.notes]).toEqual([2, expect.stringContaining("as text")]);
  }
  expect(answers[2].rows[1]).toBe("1 | 0.123456789000000000 | 1 | 1");
});

test("a Parquet column keeps its type where a query uses it without a name", async () => {
  const cases = { t: [["100::decimal(38,0)", "0.5"]] };
  const answers = await askParts(cases, () => [
    "select to_json(t) from 't' where p = 0",
    "select p from 't' natural join (select 100 n)",
  ]);
  expect(answers.map(({ rows }) => rows)).toEqual([['{"n":100.0,"k":1,"p":0}'], ["0"]]);
});

test("a filter skips Parquet partitions, whether or not their types agree", async () => {
  const saves = [...partsOf("same", ["1 n", "2 n"]), ...partsOf("wider", ["1 n", "2::bigint n", "3 n"])];
  const files = {};
  const { world } = await ask(saves);
  for (const { save_as } of saves) {
    const bytes = world.read(save_as, null);
    // Only the footer is left to read.
    files[save_as] = save_as.includes("p=0") ? bytes.fill(255, 4, 20) : bytes;
  }
  const sums = ["'same'", "'same' where p > 0", "'wider' where p > 0"].map((rest) => `select sum(n) from ${rest}`);
  const { answers } = await ask(sums, { files });
  expect(answers.map(({ rows }) => rows)).toEqual([[], ["2"], ["5"]]);
});

test("a column that some Parquet files lack is noted", async () => {
  const { answers } = await ask([...partsOf("t", ["1 amount", "2 amt"]), "select sum(amount), max(filename) from 't'"]);
  expect(answers[2].notes).toContain("t/p=1/0.parquet lacks amount, t/p=0/0.parquet lacks amt.]");
});

test("read_parquet keeps every value as a plain name does, or says that it may not", async () => {
  const cases = { mixed: [["5::bigint", "1.5::double"]] };
  const [plain, listed] = await askParts(cases, (name) => [
    `select sum(n) from read_parquet('${name}/*/*.parquet')`,
    `select sum(n) from read_parquet(['${name}/*/*.parquet'])`,
  ]);
  expect(plain.rows).toEqual(["6.5"]);
  expect(listed.notes).toContain("Column n is BIGINT or DOUBLE by file, and read_parquet may round it.");
});
