/**
 * The quick way to read a large file whose two ends are clean. DuckDB reads it in place, and checks each value that the
 * query uses against what the ends led it to expect. One that differs fails the query, which then goes the careful way.
 */
import { messageOf } from "../../protocol/describe.ts";
import { asPattern, identifier, literal } from "../sql.ts";
import { findBlemishes } from "./blemishes.ts";
import { checked, isBlank, isReadAsDouble, respelled } from "./checked-values.ts";
import type { Setting } from "./column-plans.ts";
import type { Expectation } from "./csv-ends.ts";
import type { Layout } from "./layout.ts";
import type { Table, Workshop } from "./table.ts";
import { searchForTotals } from "./totals.ts";

const UNTIDY = "tiller: untidy";

export const isUntidy = (error: unknown): boolean =>
  new RegExp(`${UNTIDY}|CSV Error|CSV Parser|Invalid unicode`).test(messageOf(error));

export interface Csv {
  path: string;
  delimiter: string;
  layout: Layout;
  /** The lines above the data, as they are written. */
  heading: string;
  setting: Setting;
}

/** Whether the query names a column whose type only all its values can settle. */
export const needsCare = ({ columns }: Expectation, { namedColumns }: Workshop): boolean =>
  columns.some((column) => namedColumns.has(column.name.toLowerCase()) && !column.isPlain && !respelled(column));

export async function quickTable(csv: Csv, expected: Expectation, workshop: Workshop): Promise<Table> {
  const { path, delimiter, layout, setting } = csv;
  const { columns, filled, remarks } = expected;
  if (setting.choices.rows !== "all") checkForTotals(csv, workshop);
  const blemishes = await findBlemishes({ path, name: setting.name, delimiter }, workshop);
  const fail = `error(${literal(`${UNTIDY} ${path}`)})`;
  const guard = { ...blemishes, fail };
  const types = layout.labels.map((_, position) => {
    const column = columns.find((each) => each.position === position);
    return `c${position}: ${literal(column && isReadAsDouble(column, guard) ? "DOUBLE" : "VARCHAR")}`;
  });
  const values = columns.map((column) => `${checked(column, guard)} as ${identifier(column.name)}`);
  const wholes = columns
    .filter(({ type }) => type === "BIGINT")
    .map(({ position }) => `try_cast(c${position} as bigint) as whole${position}`);
  // A row of bare separators must not be counted, whichever columns the query uses.
  const texts = filled.filter(({ type }) => type === "VARCHAR");
  const witness = texts.find(({ name }) => workshop.namedColumns.has(name.toLowerCase())) ?? texts[0] ?? filled[0];
  const areEmpty = (witness ? [witness] : columns).map((column) => isBlank(column, guard)).join(" and ");
  const select = `
    select ${values} from (
      select ${["*", ...wholes]}
      from read_csv(${literal(asPattern(path))}, columns = {${types}}, auto_detect = false, header = false,
        skip = ${layout.lastLine}, delim = ${literal(delimiter)}, quote = '"', escape = '"', strict_mode = true,
        hive_partitioning = false)
      where case when ${areEmpty} then ${fail} else true end)`;
  return { select, columns, remarks };
}

/** One file at a time, since a pattern may match thousands. */
function checkForTotals({ path, delimiter, layout, heading, setting }: Csv, { checks, signal }: Workshop): void {
  const check = Promise.resolve(checks.at(-1)).then(async () => {
    signal.throwIfAborted();
    const notes = await searchForTotals({ path, delimiter, layout, heading }, signal);
    if (!notes) throw new Error(`${UNTIDY} ${path}`);
    return notes.map((note) => `${setting.name}: ${note}`);
  });
  // Nobody waits for it if the query fails first.
  check.catch(() => {});
  checks.push(check);
}
