/**
 * The quick way to read a large file whose two ends are clean. DuckDB reads it in place, and checks each value that the
 * query uses against what the ends led it to expect. One that differs fails the query, which then goes the careful way.
 */
import { messageOf } from "../../protocol/describe.ts";
import { asPattern, identifier, literal } from "../sql.ts";
import { type Blemishes, findBlemishes, SPACES } from "./blemishes.ts";
import type { Setting } from "./column-plans.ts";
import type { Expectation } from "./csv-ends.ts";
import { unguardedSql } from "./formulas.ts";
import type { Layout } from "./layout.ts";
import type { Table, Workshop } from "./table.ts";
import type { PlacedPlan } from "./tidy.ts";
import { searchForTotals } from "./totals.ts";

const UNTIDY = "tiller: untidy";
/** The least whole number that is written with one digit, with two, and so on. */
const LEAST_BY_LENGTH = Array.from({ length: 18 }, (_, zeros) => (zeros ? `1${"0".repeat(zeros)}` : "0"));

export const isUntidy = (error: unknown): boolean =>
  new RegExp(`${UNTIDY}|CSV Error|CSV Parser|Invalid unicode`).test(messageOf(error));

export interface Csv {
  path: string;
  delimiter: string;
  layout: Layout;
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
  const types = layout.labels.map((_, position) => {
    const column = columns.find((each) => each.position === position);
    return `c${position}: ${literal(column && isReadAsDouble(column) ? "DOUBLE" : "VARCHAR")}`;
  });
  const values = columns.map((column) => `${checked(column, blemishes, fail)} as ${identifier(column.name)}`);
  const wholes = columns
    .filter(({ type }) => type === "BIGINT")
    .map(({ position }) => `try_cast(c${position} as bigint) as whole${position}`);
  // A row of bare separators must not be counted, whichever columns the query uses.
  const texts = filled.filter(({ type }) => type === "VARCHAR");
  const witness = texts.find(({ name }) => workshop.namedColumns.has(name.toLowerCase())) ?? texts[0] ?? filled[0];
  const areEmpty = (witness ? [witness] : columns).map((column) => isBlank(column, blemishes)).join(" and ");
  const select = `
    select ${values} from (
      select ${["*", ...wholes]}
      from read_csv(${literal(asPattern(path))}, columns = {${types}}, auto_detect = false, header = false,
        skip = ${layout.lastLine}, delim = ${literal(delimiter)}, quote = '"', escape = '"', strict_mode = true)
      where case when ${areEmpty} then ${fail} else true end)`;
  return { select, columns, remarks };
}

const isReadAsDouble = ({ isPlain, type }: PlacedPlan): boolean => isPlain && type === "DOUBLE";

function isBlank(column: PlacedPlan, { spaces }: Blemishes): string {
  const cell = `c${column.position}`;
  return `${spaces.length === 0 || isReadAsDouble(column) ? cell : trimmed(cell, spaces)} is null`;
}

/** One file at a time, since a pattern may match thousands. */
function checkForTotals({ path, delimiter, layout, setting }: Csv, { checks, signal }: Workshop): void {
  const check = Promise.resolve(checks.at(-1)).then(async () => {
    signal.throwIfAborted();
    const notes = await searchForTotals({ path, delimiter, layout }, signal);
    if (!notes) throw new Error(`${UNTIDY} ${path}`);
    return notes.map((note) => `${setting.name}: ${note}`);
  });
  // Nobody waits for it if the query fails first.
  check.catch(() => {});
  checks.push(check);
}

function checked(column: PlacedPlan, blemishes: Blemishes, fail: string): string {
  const { position, type, isPlain } = column;
  const cell = `c${position}`;
  if (!isPlain)
    return `case when ${cell} is not null then coalesce(${respelled(column) ?? `null::${type}`}, ${fail}) end`;
  if (type === "DOUBLE") return cell;
  if (type === "VARCHAR") {
    const text = trimmed(cell, blemishes.spaces);
    return blemishes.isUnicode ? `nfc_normalize(${text})` : text;
  }
  // A cast alone would round 1.5, drop the zeros of 007, and cut the time off a date.
  const value = `try_cast(${cell} as ${type})`;
  const isSame = /^(TIMESTAMP|DECIMAL)/.test(type)
    ? `regexp_full_match(${cell}, ${literal(formOf(type))}) and ${value} is not null`
    : `${value}::varchar = ${type === "BOOLEAN" ? `lower(${cell})` : cell}`;
  const exact = `case when ${isSame} or ${cell} is null then ${value} else ${fail} end`;
  if (type !== "BIGINT") return exact;
  // Spelling it again would take a fifth of the query's time. A text no longer than its number has nothing but digits.
  const whole = `whole${position}`;
  return `case when ${whole} >= [${LEAST_BY_LENGTH}][strlen(${cell})] then ${whole} else ${exact} end`;
}

/** Trimming is slow, so it is for the few values that need it. Narrow spaces and a guard sort before a bracket. */
function trimmed(cell: string, spaces: string[]): string {
  const signs = [
    `${cell} < '('`,
    ...spaces.filter((space) => space > "(").map((space) => `prefix(${cell}, ${literal(space)})`),
    ...spaces.map((space) => `suffix(${cell}, ${literal(space)})`),
  ];
  const bare = unguardedSql(`trim(${cell}, ${literal(SPACES)})`);
  return `case when ${signs.join(" or ")} then nullif(${bare}, '') else ${cell} end`;
}

/** For the commonest other spellings. It is NULL for a value that is written in any other way. */
function respelled({ position, type, spelling }: PlacedPlan): string | undefined {
  if (!spelling) return undefined;
  const [cell, { way, example }] = [`c${position}`, spelling];
  const where = (form: string, value: string): string =>
    `case when regexp_full_match(${cell}, ${literal(form)}) then ${value} end`;
  if (type === "DOUBLE" || type === "BIGINT") {
    const [group, mark] = way === "comma" ? ".," : ",.";
    const form = `-?(0|[1-9]\\d*|[1-9]\\d{0,2}([${group}]\\d{3})+)${type === "DOUBLE" ? `([${mark}]\\d+)?` : ""}`;
    return where(form, `try_cast(replace(replace(${cell}, '${group}', ''), ',', '.') as ${type})`);
  }
  const separator = type === "DATE" && /^\d\d?([-/.])\d\d?\1\d{4}$/.exec(example)?.[1];
  if (!separator) return undefined;
  const format = [...(way === "dmy" || separator === "." ? ["%d", "%m"] : ["%m", "%d"]), "%Y"].join(separator);
  return where(".*\\d{4}", `try_strptime(${cell}, '${format}')::date`);
}

function formOf(type: string): string {
  if (type.startsWith("DECIMAL")) return `-?(0|[1-9]\\d*)(\\.\\d{0,${/(\d+)\)/.exec(type)?.[1]}}0*)?`;
  const zone = type === "TIMESTAMPTZ" ? "(Z|[-+][\\d:]+)?" : "";
  return `\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,${type === "TIMESTAMP_NS" ? 9 : 6}}0*)?${zone})?`;
}
