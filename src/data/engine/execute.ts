/** Runs one query, in an instance that can reach only the files that were allowed for it. */
import { messageOf } from "../../protocol/describe.ts";
import { withNotes } from "../../tools/results.ts";
import type { Bounds, Outcome, Request, Source } from "../messages.ts";
import { asPattern, identifier, listOf, literal } from "../sql.ts";
import { openTable } from "../tables/open.ts";
import { doubtsOverTypes } from "../tables/parquet.ts";
import { isMisparsed, isUntidy, WrongGuess } from "../tables/quick-csv.ts";
import { doubtsOverWrites } from "../tables/spark-output.ts";
import type { Remark, Workshop } from "../tables/table.ts";
import { runChecked } from "./checks.ts";
import type { Database } from "./database.ts";
import { profileOf, readAnswer } from "./results.ts";
import { saveTable } from "./save.ts";
import { type Mention, rewrite, type Statement } from "./statement.ts";

/** A result with more rows is counted by a second run, unless all of it is at hand. */
const MOST_HELD_ROWS = 100_000;
const MOST_NOTES = 12;
const LONGEST_ERROR = 1500;
const LACKS_FILENAME = /^Binder Error: .*column (named )?"filename"/i;
const RESULT = "tiller_result";

type Job = Extract<Request, { type: "run" }> &
  Pick<Workshop, "report" | "signal"> & { statement: Statement; database: Database; bounds: Bounds };

export async function execute(job: Job): Promise<Outcome> {
  const { database, sources, query, statement, bounds, report, signal } = job;
  const paths = sources.flatMap(({ files }) => files.map(({ path }) => path));
  await database.confine(query.save ? [...paths, query.save.path] : paths);
  const { namedColumns, hasStar, mentions } = statement;
  const room = bounds.spillMb * 1e6;
  const workshop: Workshop = {
    database,
    report,
    signal,
    namedColumns,
    hasStar,
    room,
    namesFiles: false,
    untidy: new Set(),
    mayGuess: true,
    isParallel: true,
    unpacked: new Map(),
    checks: [],
    probes: [],
  };
  const select = `from query(${literal(rewrite(query.sql, mentions, (each) => textFor(each, sources)))})`;
  for (;;) {
    let notes: string[] = [];
    [workshop.checks, workshop.probes] = [[], []];
    try {
      const { steps, remarks } = await openTables(job, workshop);
      notes = notesFor(statement, remarks);
      report();
      const sql = steps.length > 0 ? `with ${steps} ${select}` : select;
      const [outcome, doubts] = await runChecked(workshop, () => run(`(${sql})`, job));
      return { ...outcome, notes: [...notes, ...doubts.slice(0, MOST_NOTES), ...outcome.notes] };
    } catch (error) {
      if (!learnFrom(error, workshop, paths)) throw new Error(withNotes(explain(error, bounds), notes));
    }
  }
}

/** Whether another try may do better. No lesson can be learnt twice, so the tries come to an end. */
function learnFrom(error: unknown, workshop: Workshop, paths: string[]): boolean {
  const message = messageOf(error);
  const unblamed = paths.filter((path) => !workshop.untidy.has(path));
  const named = unblamed.filter((path) => message.includes(path));
  if (error instanceof WrongGuess) workshop.mayGuess = false;
  else if (!workshop.namesFiles && LACKS_FILENAME.test(message)) workshop.namesFiles = true;
  else if (workshop.isParallel && isMisparsed(error)) workshop.isParallel = false;
  else if (unblamed.length > 0 && isUntidy(error))
    for (const path of named.length > 0 ? named : unblamed) workshop.untidy.add(path);
  else return false;
  return true;
}

/** Each becomes a step of a WITH, under the name that the query has for it. */
async function openTables(
  { statement: { mentions }, sources }: Job,
  workshop: Workshop,
): Promise<{ steps: string[]; remarks: Remark[] }> {
  const tables = sources.filter(({ given }) =>
    mentions.some(({ role, names }) => role === "table" && names[0] === given),
  );
  if (new Set(tables.map(({ given }) => given.toLowerCase())).size < tables.length)
    throw new Error("Two files' names differ only in case. Write ./ before one of them.");
  const [steps, remarks]: [string[], Remark[]] = [[], sources.flatMap(doubtsOverWrites)];
  for (const source of tables) {
    const table = await openTable(source, workshop);
    steps.push(`${identifier(source.given)} as not materialized (${table.select})`);
    remarks.push(...table.remarks);
  }
  for (const { names } of mentions.filter(({ role }) => role === "paths"))
    remarks.push(...(await doubtsOverTypes(filesOf(names, sources), workshop.database)));
  return { steps, remarks };
}

/** Those that bear on this statement. It is refused if it names a column that has two readings. */
function notesFor({ namedColumns, hasStar }: Statement, remarks: Remark[]): string[] {
  const isNamed = ({ column = "" }: Remark): boolean => namedColumns.has(column.toLowerCase());
  const open = remarks.filter((remark) => remark.isAmbiguity && isNamed(remark));
  if (open.length > 0) throw new Error(open.map(({ text }) => text).join("\n"));
  const notes = [...new Set(remarks)]
    .filter((remark) => !remark.column || hasStar || isNamed(remark))
    .sort((a, b) => Number(a.isRoutine ?? false) - Number(b.isRoutine ?? false))
    .map(({ text }) => text);
  const more = notes.length - MOST_NOTES;
  return more > 0
    ? [...notes.slice(0, MOST_NOTES), `${more} more notes. Query fewer columns or files to see them.`]
    : notes;
}

const filesOf = (names: string[], sources: Source[]): Source["files"] =>
  names.flatMap((name) => sources.find(({ given }) => given === name)?.files ?? []);

function textFor({ role, names, alias }: Mention, sources: Source[]): string {
  if (role === "table") return identifier(names[0] as string) + (alias ? ` as ${identifier(alias)}` : "");
  const patterns = filesOf(names, sources).map(({ path }) => asPattern(path));
  return role === "path" && patterns.length === 1 ? literal(patterns[0] as string) : listOf(patterns);
}

async function run(whole: string, { database, query, statement }: Job): Promise<Outcome> {
  const holdsAll = query.save || statement.isGrouped;
  const held = holdsAll ? Infinity : Math.max(query.mostRows, query.isProfile ? 0 : MOST_HELD_ROWS) + 1;
  const limit = holdsAll ? "" : `limit ${held}`;
  const [made] = await database.rows(`create or replace table ${RESULT} as from ${whole} ${limit}`);
  const answer = await readAnswer(database, RESULT, Number(made?.[0]), query.mostRows);
  if (query.isProfile) return { ...answer, ...(await profileOf(database, whole, answer.columns)) };
  if (query.save) answer.notes = await saveTable(database, RESULT, answer, query.save);
  return answer.rowCount < held ? answer : { ...answer, rowCount: await database.count(whole) };
}

function explain(error: unknown, { memoryMb, spillMb }: Bounds): string {
  const message = messageOf(error);
  if (message.startsWith("Out of Memory"))
    return `The query needs more than ${memoryMb} MB of memory and ${spillMb} MB of disk, which are data.memoryMb and data.spillMb in the config. Filter or aggregate sooner, or use Spark.`;
  // The line that DuckDB quotes is of the rewritten query.
  return message.replace(/\s*\nLINE \d+:[\s\S]*/, "").slice(0, LONGEST_ERROR);
}
