/**
 * The quick way to read a large file whose two ends are clean. DuckDB reads it in place, and checks each value that the
 * query uses against what the ends led it to expect. One that differs fails the query, which then goes the careful way.
 */
import { messageOf } from "../../protocol/describe.ts";
import { asPattern, identifier, literal } from "../sql.ts";
import { findBlemishes } from "./blemishes.ts";
import { checked, type Guard, isBlank, isReadAsDouble, respelled } from "./checked-values.ts";
import type { Setting } from "./column-plans.ts";
import type { Expectation } from "./csv-ends.ts";
import type { Layout } from "./layout.ts";
import type { Table, Workshop } from "./table.ts";
import type { PlacedPlan } from "./tidy.ts";
import { searchForTotals } from "./totals.ts";

const UNTIDY = "tiller: untidy";

export const isUntidy = (error: unknown): boolean =>
  new RegExp(`${UNTIDY}|CSV Error|CSV Parser|Invalid unicode`).test(messageOf(error));

export interface Dialect {
  delimiter: string;
  escape: string;
}

export interface Csv {
  path: string;
  dialect: Dialect;
  layout: Layout;
  /** The lines above the data, as they are written. */
  heading: string;
  setting: Setting;
}

/** Whether the query names a column whose type only all its values can settle. */
export const needsCare = ({ columns }: Expectation, workshop: Workshop): boolean =>
  columns.some((column) => isNamed(column, workshop) && !column.isPlain && !respelled(column));

export async function quickTable(csv: Csv, expected: Expectation, workshop: Workshop): Promise<Table> {
  const { path, dialect, setting } = csv;
  const { columns, filled, remarks } = expected;
  if (setting.choices.rows !== "all") checkForTotals(csv, workshop);
  const blemishes = await findBlemishes({ path, name: setting.name, delimiter: dialect.delimiter }, workshop);
  const guard = { ...blemishes, fail: `error(${literal(`${UNTIDY} ${path}`)})` };
  const values = columns.map((column) => `${checked(column, guard)} as ${identifier(column.name)}`);
  const wholes = columns
    .filter(({ type }) => type === "BIGINT")
    .map(({ position }) => `try_cast(c${position} as bigint) as whole${position}`);
  // A row of bare separators must not be counted, whichever columns the query uses.
  const texts = filled.filter(({ type }) => type === "VARCHAR");
  const witness = texts.find((each) => isNamed(each, workshop)) ?? texts[0] ?? filled[0];
  const areBlank = (witness ? [witness] : columns).map((column) => isBlank(column, guard)).join(" and ");
  const select = `
    select ${values} from (
      select ${["*", ...wholes]} from ${reader(csv, columns, guard)}
      where case when ${areBlank} then ${guard.fail} else true end)`;
  for (const { name, position } of columns.filter((each) => each.type !== "VARCHAR" && isNamed(each, workshop)))
    workshop.probes.push({ select, value: identifier(name), cell: `c${position}` });
  return { select, columns, remarks };
}

const isNamed = ({ name }: PlacedPlan, { namedColumns }: Workshop): boolean => namedColumns.has(name.toLowerCase());

function reader({ path, dialect, layout }: Csv, columns: PlacedPlan[], guard: Guard): string {
  const doubles = columns.filter((column) => isReadAsDouble(column, guard)).map(({ position }) => position);
  const types = layout.labels.map((_, at) => `c${at}: ${literal(doubles.includes(at) ? "DOUBLE" : "VARCHAR")}`);
  return `read_csv(${literal(asPattern(path))}, columns = {${types}}, auto_detect = false, header = false,
    skip = ${layout.lastLine}, delim = ${literal(dialect.delimiter)}, quote = '"', escape = ${literal(dialect.escape)},
    strict_mode = true, hive_partitioning = false)`;
}

/** One file at a time, since a pattern may match thousands. */
function checkForTotals({ path, dialect, layout, heading, setting }: Csv, { checks, signal }: Workshop): void {
  const check = Promise.resolve(checks.at(-1)).then(async () => {
    signal.throwIfAborted();
    const notes = await searchForTotals({ path, delimiter: dialect.delimiter, layout, heading }, signal);
    if (!notes) throw new Error(`${UNTIDY} ${path}`);
    return notes.map((note) => `${setting.name}: ${note}`);
  });
  // Nobody waits for it if the query fails first.
  check.catch(() => {});
  checks.push(check);
}
