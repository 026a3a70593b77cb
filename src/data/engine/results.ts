/** Reads results out of DuckDB. It spells each value itself, so no digit or time is changed on the way. */
import type { Answer, Column } from "../messages.ts";
import { identifier, isFloating, kindOf } from "../sql.ts";
import type { Database } from "./database.ts";

const LONGEST_VALUE = 2000;
/** An estimate of distinct values can be off by a quarter. Past this, a count takes too much memory. */
const MOST_COUNTED_CELLS = 5_000_000;

const spelled = (value: string): string => `left(${value}::varchar, ${LONGEST_VALUE})`;

/** DuckDB spells the double 5 as 5.0. */
const shortened = (text: string | null, type: string): string | null =>
  text && isFloating(type) ? text.replace(/\.0$/, "") : text;

export async function readAnswer(
  database: Database,
  table: string,
  rowCount: number,
  mostRows: number,
): Promise<Answer> {
  // Each statement takes a millisecond, so the types come with the values. A limit doubles the time of planning.
  const read = await database.connection.runAndReadAll(
    `select ${spelled("columns(*)")}, typeof(columns(*)) from ${table} ${rowCount > mostRows ? `limit ${mostRows}` : ""}`,
  );
  const [found, width] = [read.getRowsJS() as Answer["rows"], read.columnCount / 2];
  const types = found[0]?.slice(width) as string[] | undefined;
  const described = types?.map((type, index) => ({ name: read.columnName(index), type }));
  const columns = (described ?? (await database.columnsOf(table))).map((each) => ({
    ...each,
    kind: kindOf(each.type),
  }));
  const rows = found.map((row) => columns.map(({ type }, index) => shortened(row[index] ?? null, type)));
  return { columns, rows, rowCount, notes: [] };
}

export async function profileOf(
  database: Database,
  relation: string,
  columns: Column[],
): Promise<{ profile: Answer; rowCount: number }> {
  const measures = columns.map(({ name, kind }) => {
    const value = identifier(name);
    const mean = kind === "number" ? spelled(`round(avg(${value}), 6)`) : "null";
    const range = ["min", "max"].map((end) => spelled(`${end}(${value})`));
    const distinct = `least(approx_count_distinct(${value}), count(${value}))`;
    return `[(count(*) - count(${value}))::varchar, ${distinct}::varchar, ${range}, ${mean}]`;
  });
  const [[count, ...measured] = []] = await database.rows<string[][]>(`select count(*), ${measures} from ${relation}`);
  const rows = columns.map(({ name, type }, index) => {
    const [nulls = null, distinct = null, least = null, most = null, mean = null] = measured[index] ?? [];
    return [name, type, nulls, distinct, shortened(least, type), shortened(most, type), shortened(mean, "DOUBLE")];
  });
  const isExact = Number(count) * columns.length <= MOST_COUNTED_CELLS;
  if (isExact) {
    const [counts = []] = await database.rows<string[]>(`select count(distinct columns(*))::varchar from ${relation}`);
    for (const [index, row] of rows.entries()) row[3] = counts[index] ?? "";
  }
  const names = ["column", "type", "nulls", isExact ? "distinct" : "distinct (about)", "min", "max", "mean"];
  const profile: Answer = {
    columns: names.map((name) => ({
      name,
      type: "VARCHAR",
      kind: /^(nulls|dist|mean)/.test(name) ? "number" : "text",
    })),
    rows,
    rowCount: columns.length,
    notes: [],
  };
  return { profile, rowCount: Number(count) };
}
