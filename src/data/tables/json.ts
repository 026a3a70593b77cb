/** JSON and JSON Lines. Their texts are read as a table's cells are. */
import { identifier, normalized } from "../sql.ts";
import { planColumns } from "./column-plans.ts";
import { ColumnSurvey } from "./column-survey.ts";
import { type Columns, loadRecords } from "./json-records.ts";
import { missingFrom, PATH_COLUMN, pathColumnsOf, withPathColumns } from "./path-columns.ts";
import type { Joined, Origin, Row, Workshop } from "./table.ts";
import { writeCleanCopy } from "./tidy.ts";

const BATCH_ROWS = 50_000;
/** A column whose first values are mostly words is text, whatever follows. */
const FIRST_ROWS = 2000;

export async function openJson(
  given: Origin[],
  { name, choices }: Omit<Origin, "path">,
  workshop: Workshop,
): Promise<Joined> {
  const { database, report } = workshop;
  const { table, columns, files, remarks } = await loadRecords(given, workshop);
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
  const nesting = columns.map(({ name, type }) =>
    type === "JSON" ? `bool_or(json_type(${identifier(name)}) in ('ARRAY', 'OBJECT'))` : "false",
  );
  const [isNested = []] = await database.rows<boolean[]>(`select ${nesting} from ${table} limit 1`);
  const values = columns.map((column, index) => {
    const id = identifier(column.name);
    if (converted.some((plan) => plan.name === column.name)) return `converted.${id}`;
    const isText = texts.includes(column) && !isNested[index];
    return isText ? `${normalized(`records.${textOf(column)}`)} as ${id}` : `records.${id}`;
  });
  const source = `${table} records ${copy ? `positional join ${copy.call} converted` : ""}`;
  const added = missingFrom(columns, pathColumnsOf(files, workshop.namesFiles));
  return {
    select: withPathColumns(`select ${[...values, PATH_COLUMN]} from ${source}`, added, files),
    remarks: [...remarks, ...plans.flatMap((plan) => plan.remarks)],
  };
}
