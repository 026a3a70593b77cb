/** Spark SQL runs as a small PySpark program, which saves the rows of the last query and prints a preview of them. */
import { Preview } from "../protocol/artifacts.ts";
import { OUTPUT_KEY } from "./plan.ts";

export const SQL_PROGRAM = "tiller_sql.py";
/** The name of the saved table, before its extension. */
export const RESULT_NAME = "result";
const PREVIEW_MARK = "TILLER_PREVIEW ";
const PREVIEW = { rows: 20, columns: 40, characters: 100 };

/** A string, a quoted name, a comment, or any one character. */
const TOKEN = /\b[rR](?:'[^']*'|"[^"]*")|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|\/\*.*?\*\/|./gs;
const QUERY = /^[\s(]*(select|with|from|values|table)\b/i;
/** These may follow WITH or FROM too. */
const CHANGE = /\b(insert\s+(into|overwrite)|merge\s+into|delete\s+from|update\s.*\sset)\b/is;
const WORDS_OF_SCRIPT = /^\s*(\w+\s*:\s*)?begin\b/i;

export type TablePreview = Extract<Preview, { kind: "table" }>;

interface Statement {
  text: string;
  isQuery: boolean;
}

export function statementsOf(sql: string): Statement[] {
  const all = [{ text: "", code: "" }];
  for (const [token] of sql.matchAll(TOKEN)) {
    const last = all.at(-1);
    // A BEGIN ... END script has semicolons of its own.
    if (!last || (token === ";" && !WORDS_OF_SCRIPT.test(last.code))) all.push({ text: "", code: "" });
    else Object.assign(last, { text: last.text + token, code: last.code + asCode(token) });
  }
  return all
    .filter(({ code }) => code.trim())
    .map(({ text, code }) => ({ text: text.trim(), isQuery: QUERY.test(code) && !CHANGE.test(code) }));
}

/** Without the words in a comment or between quotes. */
const asCode = (token: string): string => (/^(--|\/\*)/.test(token) ? " " : token.length > 1 ? "''" : token);

export function previewIn(line: string): TablePreview | undefined {
  if (!line.startsWith(PREVIEW_MARK)) return undefined;
  try {
    const preview = Preview.parse(JSON.parse(line.slice(PREVIEW_MARK.length)));
    return preview.kind === "table" ? preview : undefined;
  } catch {
    return undefined;
  }
}

/** Executors write Parquet only to a folder that they share with us. Otherwise the rows come through the driver. */
export function sqlProgram(sql: string, { isShared }: { isShared: boolean }): string {
  const statements = Buffer.from(JSON.stringify(statementsOf(sql))).toBase64();
  return `import base64, json
from pyspark.sql import SparkSession, functions as F, types as T

statements = json.loads(base64.b64decode("${statements}"))
spark = SparkSession.builder.getOrCreate()
path = spark.conf.get("${OUTPUT_KEY}") + "/${RESULT_NAME}"


def storable(frame):
    names = []
    for name in frame.columns:
        while name.lower() in map(str.lower, names):
            name += "_"
        names.append(name)
    frame = frame.toDF(*names)
    kinds = [T.StringType() if isinstance(each.dataType, T.NullType) else each.dataType for each in frame.schema]
    return frame.select([column(name).cast(kind).alias(name) for name, kind in zip(names, kinds)])


def column(name):
    return F.col("\`" + name.replace("\`", "\`\`") + "\`")


def cells(frame):
    return [column(name).cast("string").substr(1, ${PREVIEW.characters}) for name in frame.columns[:${PREVIEW.columns}]]


def save_parquet(frame):
    frame.write.parquet(path + ".parquet")
    read = spark.read.schema(frame.schema).parquet
    saved, rows = read(path + ".parquet"), []
    # Part by part, since Spark reads the largest first.
    for part in sorted(each.rsplit("/", 1)[1] for each in saved.inputFiles()):
        if len(rows) < ${PREVIEW.rows}:
            rows += read(path + ".parquet/" + part).select(cells(frame)).take(${PREVIEW.rows} - len(rows))
    return rows, saved.count()


def save_json(frame):
    rows, count = [], 0
    moment = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
    options = {"ignoreNullFields": "false", "timestampFormat": moment + "XXX", "timestampNTZFormat": moment}
    whole = F.to_json(F.struct("*"), options)
    with open(path + ".jsonl", "w", encoding="utf-8") as file:
        for count, row in enumerate(frame.select(whole, *cells(frame)).toLocalIterator(), 1):
            file.write(row[0] + "\\n")
            if count <= ${PREVIEW.rows}:
                rows.append(row[1:])
    return rows, count


last = max((index for index, each in enumerate(statements) if each["isQuery"]), default=None)
for index, statement in enumerate(statements):
    if len(statements) > 1:
        print("Statement %d of %d" % (index + 1, len(statements)), flush=True)
    frame = spark.sql(statement["text"])
    if index == last and frame.columns:
        frame = storable(frame)
        rows, count = ${isShared ? "save_parquet" : "save_json"}(frame)
        fields = frame.schema.fields[:${PREVIEW.columns}]
        columns = [{"name": each.name, "isNumeric": isinstance(each.dataType, T.NumericType)} for each in fields]
        preview = {"kind": "table", "columns": columns, "rows": rows, "rowCount": count}
        print("${PREVIEW_MARK}" + json.dumps(preview), flush=True)
    elif frame.columns:
        frame.show(${PREVIEW.rows}, 2000)
spark.stop()
`;
}
