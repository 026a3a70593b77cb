/** JSON and JSON Lines. DuckDB finds the structure from every record, and texts are then read as a table's cells are. */
import { messageOf } from "../../protocol/describe.ts";
import type { Database } from "../engine/database.ts";
import { asPattern, identifier, literal } from "../sql.ts";
import { planColumns } from "./column-plans.ts";
import { ColumnSurvey } from "./column-survey.ts";
import { strictCopy } from "./loose-json.ts";
import type { Origin, Row, Table, Workshop } from "./table.ts";
import { writeCleanCopy } from "./tidy.ts";

const BATCH_ROWS = 50_000;
/** A column whose first values are mostly words is text, whatever follows. */
const FIRST_ROWS = 2000;
/** A format that nothing has, so that DuckDB does not guess the order of day and month. */
const NO_DATES = "dateformat = 'never %Y', timestampformat = 'never %Y'";

type Columns = Awaited<ReturnType<Database["columnsOf"]>>;

class Malformed extends Error {}

async function load(path: string, table: string, database: Database): Promise<Columns> {
  async function read(options: string): Promise<Columns> {
    const call = `read_json(${literal(asPattern(path))}, hive_partitioning = false, ${options})`;
    await database.run(`create or replace table ${table} as from ${call}`);
    return database.columnsOf(table);
  }
  const columns = await read(`sample_size = -1, ${NO_DATES}`).catch((error) => {
    const cause = /Malformed JSON in file ".*?", (.*?)\.?\s*(Try |\n|$)/.exec(messageOf(error))?.[1];
    throw cause ? new Malformed(`It is not valid JSON: ${cause}.`) : error;
  });
  // A whole number that has been rounded to a double keeps its digits if it is read as text.
  const tests = columns.map(({ name, type }) =>
    type === "DOUBLE" ? `bool_or(abs(${identifier(name)}) between ${Number.MAX_SAFE_INTEGER} and 1e38)` : "false",
  );
  const [isRounded = []] = await database.rows<boolean[]>(`select ${tests} from ${table} limit 1`);
  if (!isRounded.includes(true)) return columns;
  const types = columns.map(({ name, type }, at) => `${literal(name)}: ${literal(isRounded[at] ? "VARCHAR" : type)}`);
  return read(`columns = {${types}}`);
}

export async function openJson(origin: Origin, workshop: Workshop): Promise<Table> {
  try {
    return await openStrict(origin, workshop);
  } catch (error) {
    const path = error instanceof Malformed && (await strictCopy(origin.path, workshop));
    if (!path) throw error;
    const table = await openStrict({ ...origin, path }, workshop);
    const text = `${origin.name}: Comments, a code fence or a last comma were left out.`;
    return { ...table, remarks: [{ text }, ...table.remarks] };
  }
}

async function openStrict({ path, name, choices }: Origin, workshop: Workshop): Promise<Table> {
  const { database, report } = workshop;
  if (Bun.file(path).size === 0) throw new Error("It is empty.");
  const table = identifier(crypto.randomUUID());
  report();
  const columns = await load(path, table, database);
  const texts = columns.filter(({ type }) => type === "VARCHAR" || type === "JSON");
  // A column of several types is JSON.
  const textOf = ({ name, type }: Columns[number]): string => identifier(name) + (type === "JSON" ? " ->> '$'" : "");
  const count = await database.count(table);

  async function* batches(wanted: Columns, end: number): AsyncIterable<Row[]> {
    for (let start = 0; start < end && wanted.length > 0; start += BATCH_ROWS) {
      report(`Checking ${name}: record ${start + 1}`);
      const range = `rowid >= ${start} and rowid < ${Math.min(end, start + BATCH_ROWS)}`;
      const rows = await database.rows(`select ${wanted.map(textOf)} from ${table} where ${range}`);
      yield rows.map((cells, index) => ({ line: start + index + 1, cells: cells.map((cell) => cell ?? "") }));
    }
  }
  async function survey(wanted: Columns, end: number): Promise<ColumnSurvey[]> {
    const surveys = wanted.map((column) => new ColumnSurvey(column.name));
    for await (const batch of batches(wanted, end))
      for (const { cells, line } of batch) for (const [at, each] of surveys.entries()) each.add(cells[at] ?? "", line);
    return surveys;
  }

  const first = await survey(texts, Math.min(count, FIRST_ROWS));
  const words = first.filter((each) => each.texts.count * 2 > each.filled);
  const others = texts.filter((column) => !words.some((each) => each.name === column.name));
  const setting = { name, choices, unit: "record" } as const;
  const plans = planColumns([...(await survey(others, count)), ...words], setting);
  const converted = plans
    .map((plan, position) => ({ ...plan, position }))
    .filter(({ type, position }) => type !== "VARCHAR" && position < others.length);
  const copy = converted.length > 0 && (await writeCleanCopy(batches(others, count), converted, setting, workshop));
  const values = columns.map((column) => {
    const id = identifier(column.name);
    if (converted.some((plan) => plan.name === column.name)) return `converted.${id}`;
    return column.type === "VARCHAR" ? `nfc_normalize(records.${id}) as ${id}` : `records.${id}`;
  });
  const typed = columns.map(
    (column) => converted.find((plan) => plan.name === column.name) ?? { ...column, isEmpty: column.type === '"NULL"' },
  );
  return {
    select: `select ${values} from ${table} records ${copy ? `positional join ${copy.call} converted` : ""}`,
    // DuckDB makes up a column for a file with no records.
    columns: count > 0 ? typed : [],
    remarks: plans.flatMap((plan) => plan.remarks),
  };
}
