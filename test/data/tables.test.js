import { expect, test } from "bun:test";
import { strFromU8, unzipSync, zipSync } from "fflate";
import writeWorkbook from "write-excel-file/node";
import { ask, expectTables } from "./support.js";

const CLEAN = "item,price,day\nCafé,1234.5,2026-01-31\nTea,-2.25,2026-02-03\n";
const ROWS = ["Café | 1234.5 | 2026-01-31", "Tea | -2.25 | 2026-02-03"];
const withValues = (a, b, first = "2026-01-31", second = "2026-02-03") =>
  `item;price;day\nCafé;${a};${first}\nTea;${b};${second}\n`;

test("a table as spreadsheets save it gives the same answer as a clean one", async () => {
  await expectTables(
    {
      "clean.CSV": [CLEAN, ROWS],
      "a [1] 'b'.csv": [CLEAN, ROWS],
      "tabs.tsv": [CLEAN.replaceAll(",", "\t"), ROWS],
      "bom.csv": [`\ufeff${CLEAN.normalize("NFD").replaceAll("\n", ",\r\n")}`, ROWS],
      "wide.csv": [Buffer.from(`\ufeff${CLEAN}`, "utf16le"), ROWS],
      "zipped.csv.gz": [Bun.gzipSync(CLEAN), ROWS],
      "latin.csv#encoding=windows-1252": [Buffer.from(CLEAN, "latin1"), ROWS],
      "spaces.csv": [CLEAN.replaceAll(",", " , ").replace("Tea", '\n  \n"Tea"'), ROWS],
      "sep.csv": [`sep=|\n${CLEAN.replaceAll(",", "|")}`, ROWS],
      "title.csv": [`Sales, by item\nExported:,2026-03-01\n,,\n${CLEAN}`, ROWS, /starts in line 4/],
      "groups.csv": [`What,Sold,\n${CLEAN}`, ROWS, /line 2 is taken for names/],
      "units.csv": [CLEAN.replace("\n", "\n,EUR,\n"), ROWS, /"EUR" in line 2 is taken for units/],
      "total.csv": [`${CLEAN},,\nTotal,1232.25,\n\nSource: the shop\n`, ROWS, /totals: "Total 1232.25" in line 5/],
      "german.csv": [withValues("1.234,50", "2,25-", "31.01.2026", "03.02.2026"), ROWS, /1234.50 was "1.234,50"/],
      "american.csv": [withValues("$1,234.50", "($2.25)", "1/31/2026", "2/3/2026"), ROWS, /2026-01-31 was/],
      "french.csv": [withValues("1\u202f234,5 €", "−2,25 €", "31/01/2026", "03/02/2026"), ROWS, /converted/],
      "named.csv": [withValues("1'234.5", "-2.25", "31 Jan 2026", "February 3, 2026"), ROWS, /converted/],
      "serial.csv": [withValues("1234.5", "-2.25", "46053", "46056"), ROWS, /serial dates: 2026-01-31 was 46053/],
      "texts.jsonl": [
        '\ufeff{"item":"Cafe\u0301","price":"1,234.5","day":"31/01/2026"}\n{"item":"Tea","price":-2.25,"day":"03/02/2026"}',
        ROWS,
        /in record 1/,
      ],
    },
    (name) => `select item, price + 0, day + 0 from '${name.replaceAll("'", "''")}'`,
  );
});

test("small and unusual tables keep every row and value", async () => {
  await expectTables({
    "one.csv": ["price\n1,5\n2,25\n", ["1.5", "2.25"], /converted/],
    "words.csv": ["name,city\nAda,London\nBo,Oslo\n", ["Ada | London", "Bo | Oslo"]],
    "bare.csv": ["a,1\nb,2\n", ["a | 1", "b | 2"], /no header/],
    "index.csv": [",n\n0,5\n1,6\n", ["0 | 5", "1 | 6"], /^column0 \| n/],
    "years.csv": ["land,2025,2026\nA,1,2\n", ["A | 1 | 2"], /^land \| 2025 \| 2026/],
    "two-rows.csv": [
      "id,Sales,,Cost,\n,a,b,a,b\n1,2,3,4,5\n",
      ["1 | 2 | 3 | 4 | 5"],
      /^id \| Sales a \| Sales b \| Cost a/,
    ],
    "ids.csv": ["zip,phone\n12345,+4912345678\n01234,+4987654321\n", ["12345 | +4912345678", "01234 | +4987654321"]],
    "exact.csv": [
      "n,d\n123456789012345678901,12345678901234567.89\n",
      ["123456789012345678901 | 12345678901234567.89"],
    ],
    "zones.csv": ["at\n2026-03-08T02:30:00.123456+01:00\n", ["2026-03-08 01:30:00.123456+00"]],
    "firm.csv": ["firm,n\nShell,5\nBP,6\nTotal,7\n", ["Shell | 5", "BP | 6", "Total | 7"], /Kept as data.*line 4/],
    "subtotals.csv": [
      "k,n\na,1\nb,2\nSubtotal,3\nc,4\nd,5\nSubtotal,9\nTotal,12\n",
      ["a | 1", "b | 2", "c | 4", "d | 5"],
      /line 4 and 2 more/,
    ],
    "groups.csv": ["k,item,n\nN,a,1\nN,b,2\nN,Total,3\n", ["N | a | 1", "N | b | 2"], /totals: "N Total 3"/],
    "serials.csv": [
      "createdAt,Sales to date,candidates\n46053.75,46053,46053\n",
      ["2026-01-31 18:00:00 | 46053 | 46053"],
      /createdAt is taken for/,
    ],
    "unlabelled.csv": ["k,n\na,1\nb,2\nc,4\n,7\n", ["a | 1", "b | 2", "c | 4"], /totals: "7" in line 5/],
    "kept.csv#rows=all": ["k,n\na,1\nb,2\nTotal,3\n", ["a | 1", "b | 2", "Total | 3"]],
    "short.csv": ['a,b,c\n"x\ny",1,2\nz,3\n', ['"x\\ny" | 1 | 2', "z | 3 | NULL"], /too few.*line 4/],
    "dirty.csv": [
      "k,n\na,1\nb,about 2\nc,3\n",
      ["a | 1", "b | about 2", "c | 3"],
      /"about 2" in line 3 is not a number/,
    ],
    "missing.csv": ["k,n\na,n/a\nb,2\n", ["a | NULL", "b | 2"], /NULL for "n\/a" in line 2/],
    "inches.csv": ['k,n\n5" pipe,1\n6" pipe,2\n', ['5" pipe | 1', '6" pipe | 2']],
    "long.csv": ["a,b\n1,2\n3,4,5\n6,7\n", [], /Line 3 has 3 fields/],
    "open.csv": ['a,b\nv,0\n"x,1\ny,2\n', [], /Quote Not Closed/],
    "reopened.tsv": ['a\tb\nv\t0\n"x\t1\n"y"\t2\n', [], /quote opens in line 3/],
    "latin.csv": [Buffer.from(CLEAN, "latin1"), [], /not UTF-8.*#encoding=windows-1252/],
    "empty.csv": ["", [], /It is empty/],
    "stray.csv": ['"Big" report\n\nk,n\na,1\n', [], /Closing Quote.*line 1/],
    "cut.json": ['// sales\n[{"a": 1}, {"a"', [], /not valid JSON: at byte/],
    "unclosed.jsonl": ['{"a": 1}\n/* old\n{"a": 2}\n', [], /not valid JSON/],
    "latin.json": [Buffer.from('[{"a": "é"}]', "latin1"), [], /not UTF-8.*#encoding=/],
    "edited.json": ['// sales\n[{"a": "x,]//y", /* new */ "b": 1,},\n] // end', ["x,]//y | 1"], /Comments.*left out/],
    "pasted.jsonl": ['```jsonl\r\n{"a": 1}\r\n// b\r\n{"a": 2}\r\n```\r\n', ["1", "2"], /code fence/],
  });
});

test("a value with two readings stops only a query that names its column, until one is chosen", async () => {
  const files = { "a.csv": 'k,n,day\na,"1,234",03/04/2026\nb,5,05/04/2026\n' };
  const calls = ["select k from 'a.csv'", "from 'a.csv'", "select sum(n) from 'a.csv'", "select min(day) from 'a.csv'"];
  const chosen = ["#decimal=point#dates=dmy", "#decimal=comma#dates=mdy"].map(
    (each) => `select sum(n), min(day) from 'a.csv${each}'`,
  );
  const { answers, results } = await ask([...calls, ...chosen], { files });
  expect(results.map(({ status }) => status)).toEqual(["ok", "ok", "error", "error", "ok", "ok"]);
  expect(answers[0].notes).toBe("[2 rows.]");
  expect(answers[1].notes).toContain("column n is ambiguous");
  expect(answers[2].text).toMatch(/column n .*"1,234" in line 2.*#decimal=point for 1234, or #decimal=comma for 1.234/);
  expect(answers[3].text).toMatch(/"03\/04\/2026" in line 2.*#dates=dmy for 2026-04-03/);
  expect(answers.slice(4).map(({ rows }) => rows)).toEqual([["1239 | 2026-04-03"], ["6.234 | 2026-03-04"]]);
});

test("try_cast does what the note on a stray word says", async () => {
  await expectTables(
    { "a.csv": ["n\n1\nsome\n2\n", ["1", "NULL", "2"], /try_cast makes NULL/] },
    (name) => `select try_cast(n as bigint) from '${name}'`,
  );
});

test("a workbook is read from its first table, or the sheet that is named, and its errors are told", async () => {
  const day = { value: new Date("2026-01-31"), format: "yyyy-mm-dd" };
  const book = await writeWorkbook([
    { sheet: "Notes", data: [["Read me"], ["Prices are net"]] },
    {
      sheet: "Sales",
      data: [[null], [null, "item", "price", "day"], [null, "Tea", 1.234, day], [null, "Jam", 77, day]],
    },
    { sheet: "Q #2", data: [["n"], [5]] },
  ]).toBuffer();
  const edited = (cell) => {
    const [parts, name] = [unzipSync(book), "xl/worksheets/sheet2.xml"];
    return zipSync({ ...parts, [name]: Buffer.from(strFromU8(parts[name]).replace(/<c r="C4".*?<\/c>/, cell)) });
  };
  const rows = (price) => ["Tea | 1.234 | 2026-01-31", `Jam | ${price} | 2026-01-31`];
  await expectTables({
    "book.xlsx": [book, rows(77), /the sheet "Sales", of "Notes", "Sales", "Q #2"/],
    "book.xlsx#q #2": [book, ["5"]],
    "book.xlsx#Costs": [book, [], /no sheet "Costs". Its sheets are "Notes"/],
    "error.xlsx": [edited('<c r="C4" t="e"><v>#DIV/0!</v></c>'), rows("NULL"), /"#DIV\/0!" in row 4/],
    "formula.xlsx": [edited('<c r="C4"><f>C3*2</f><v/></c>'), rows("NULL"), /"#UNCALCULATED!" in row 4/],
    "text.xlsx": [CLEAN, [], /cannot be read as an .xlsx/],
  });
});

test("a number with an exponent does not cost the others their digits", async () => {
  await expectTables(
    {
      "spark.csv": [
        "k,n\na,0E-18\nb,1234567890.123456789012345678\nc,1.50000000000E-7\n",
        ["1234567890.123456939012345678"],
      ],
      "short.csv": ["k,n\na,1e-3\nb,2.5e2\n", ["250.001"]],
      "numpy.csv": ["k,n\na,1.000000000000000056e-01\n", ["0.1"]],
      "huge.csv": ["k,n\na,1e300\nb,12345678901234567890\n", ["1e+300"]],
    },
    (name) => `select sum(n) from '${name}'`,
  );
});

test("a NUL in a text costs nothing that follows it, and a label that is padded with one is noted", async () => {
  await expectTables(
    {
      "a.json": [JSON.stringify([{ k: "α\0e\u0301" }]), ["3"]],
      "padded.csv": ["k,n\na,1\na\0,2\n", ["2"], /labels that differ.*line 3/],
    },
    (name) => `select max(length(k)) from '${name}'`,
  );
});

test("a long number in JSON keeps its digits, and leaves the other fields as they are", async () => {
  await expectTables({
    "a.jsonl": [
      '{"a":12345678901234.567891,"\\u00e9/":1.000000000000000001,"b":0.30000000000000004}\n\n{"a":-7,"b":1e-30}\n',
      ["12345678901234.567891 | 1.000000000000000001 | 0.30000000000000004", "-7.000000 | NULL | 1e-30"],
    ],
    "money.json": ['[\n {"a": 1.25},\n {"a": 99999999999999.99}\n]', ["1.25", "99999999999999.99"]],
    "cases.json": ['{"A": 12345678901234567.5, "a": 2}', ["12345678901234567.5 | 2"]],
  });
});
