import { expect, test } from "bun:test";
import { isEvidence, rootCause } from "../../src/spark/root-cause.ts";
import { statementsOf } from "../../src/spark/sql.ts";

const causeOf = (stdout, stderr = "") =>
  rootCause(...[stdout, stderr].map((text) => text.split("\n").filter(isEvidence))).join("\n");

const OWN = `Traceback (most recent call last):
  File "/data/jobs/abc123/code/job.py", line 8, in <module>
    frame.collect()
    ~~~~~~~~~~~~~^^
  File "/opt/spark/python/lib/pyspark.zip/pyspark/sql/dataframe.py", line 263, in collect
    return f(*a, **kw)`;
const AT_LINE_8 = '  File "job.py", line 8, in <module>\n    frame.collect()';
const STACK = "\tat org.apache.spark.A.b(A.scala:1)\n\tat java.base/java.lang.Thread.run(Thread.java:840)";
const PY4J = `${OWN}\npy4j.protocol.Py4JJavaError: An error occurred while calling o1.collect.\n: org.apache.spark.SparkException: Job aborted`;
const raised = (error) => `${OWN}\n${error}`;
const ENDING = "The output ends as follows. If that is no part of the error, the job had handled it:";
const CHAIN = "\n\nDuring handling of the above exception, another exception occurred:\n\n";

test.each([
  [
    "an AnalysisException",
    [`${OWN}\npyspark.errors.AnalysisException: [UNRESOLVED_COLUMN] nope\n'Project ['nope]\n\n+- Range (0, 3)`],
    `${AT_LINE_8}\npyspark.errors.AnalysisException: [UNRESOLVED_COLUMN] nope\n'Project ['nope]`,
  ],
  [
    "a syntax error",
    ['  File "/x/job.py", line 1\n    def (\n        ^\nSyntaxError: invalid syntax'],
    '  File "job.py", line 1\n    def (\nSyntaxError: invalid syntax',
  ],
  [
    "an executor's Python error",
    [
      `${PY4J}: Traceback (most recent call last):\n  File "/x/job.py", line 3, in f\n    1 / n\nZeroDivisionError: no\n\n${STACK}`,
    ],
    '  File "job.py", line 3, in f\n    1 / n\nZeroDivisionError: no',
  ],
  [
    "the innermost cause in the JVM",
    [
      `${PY4J}\n${STACK}\nCaused by: a.Outer: x\n${STACK}\nCaused by: java.net.ConnectException: refused\n${STACK}\n\t... 9 more`,
    ],
    `${AT_LINE_8}\nCaused by: java.net.ConnectException: refused`,
  ],
  [
    "a SQL job, without the place in the program that wraps it",
    [
      '  File "/x/tiller_sql.py", line 17\nNumberFormatException: [CAST_INVALID_INPUT] x\n== DataFrame ==\n"cast" was called from\n/x/tiller_sql.py:17',
    ],
    "NumberFormatException: [CAST_INVALID_INPUT] x",
  ],
  [
    "an error that led to others",
    [
      [
        raised("Early: handled"),
        [raised("OSError: no path"), raised("Between: x"), raised("Failed: load")].join(CHAIN),
      ].join("\n"),
    ],
    `${AT_LINE_8}\nOSError: no path\nThat led to:\n${AT_LINE_8}\nFailed: load`,
  ],
  [
    "an exit after an error that was handled",
    [`${raised("ValueError: x")}\n${"a step\n".repeat(30)}40 rows have no id`],
    `${AT_LINE_8}\nValueError: x\n${"a step\n".repeat(4)}${ENDING}\n40 rows have no id`,
  ],
  [
    "an exit after an error of Spark's that was handled",
    [`${raised("pyspark.errors.AnalysisException: no cache")}\n\n2026-01-02 03:04:05,678 ERROR 3 rows are too few`],
    `${AT_LINE_8}\npyspark.errors.AnalysisException: no cache\n${ENDING}\n2026-01-02 03:04:05,678 ERROR 3 rows are too few`,
  ],
  [
    "a message that starts with an empty line",
    [raised("AssertionError: \nNot equal\n\nMismatched: 1\n ACTUAL: 2\n DESIRED: 3")],
    `${AT_LINE_8}\nAssertionError: \nNot equal\n${ENDING}\n ACTUAL: 2\n DESIRED: 3`,
  ],
  [
    "a master that does not answer",
    [
      PY4J,
      "26/01/02 03:04:05 ERROR StandaloneSchedulerBackend: Application has been killed. Reason: All masters are unresponsive!",
    ],
    "Application has been killed. Reason: All masters are unresponsive!",
  ],
  [
    "an exit after an error of Spark's",
    ["no input", "26/01/02 03:04:05 ERROR Executor: lost"],
    "26/01/02 03:04:05 ERROR Executor: lost\nno input",
  ],
  ["a missing class", ["", "Error: Failed to load class a.B."], "Error: Failed to load class a.B."],
  ["last words", ["no input for today"], "no input for today"],
])("the cause is found for %s", (_, channels, cause) => {
  expect(causeOf(...channels)).toBe(cause);
});

test("a want of memory is named, though the error that ends the job is another", () => {
  expect(causeOf(PY4J, "java.lang.OutOfMemoryError: Java heap space")).toMatch(
    /Job aborted\n.*heap space\nIt ran out of memory/,
  );
});

test("SQL is split only at the semicolons between statements", () => {
  const parts = ["set a=1", "-- why; not\nselect ';', \"\\\";\", `a;b`, r'\\' /* ; */", "BEGIN select 1; END;"];
  expect(statementsOf(parts.join(";\n"))).toEqual(parts.map((text, index) => ({ text, isQuery: index === 1 })));
});

test.each([
  ["with s as (select 1) insert into t from s", false],
  ["from s insert overwrite table t select *", false],
  ["with s as (select 1) merge into t using s on true when matched then delete", false],
  ["select 'insert into', `delete from` -- insert into", true],
])("whether %s is a query", (sql, isQuery) => {
  expect(statementsOf(sql)[0].isQuery).toBe(isQuery);
});
