/** SQL that reads a value of a large CSV file, and fails if it is not what the file's ends led one to expect. */
import { literal } from "../sql.ts";
import { type Blemishes, SPACES } from "./blemishes.ts";
import { unguardedSql } from "./formulas.ts";
import type { PlacedPlan } from "./tidy.ts";

/** The least whole number that is written with one digit, with two, and so on. */
const LEAST_BY_LENGTH = Array.from({ length: 18 }, (_, zeros) => (zeros ? `1${"0".repeat(zeros)}` : "0"));
/** From here on, a double may lose the cents. */
const LARGE = 1e13;

/** `fail` is the SQL that gives up on the file. */
export type Guard = Blemishes & { fail: string };

/** Any other column is read as text, and cast once it is checked. */
export const isReadAsDouble = ({ isPlain, type }: PlacedPlan, { hasCodes }: Guard): boolean =>
  isPlain && type === "DOUBLE" && !hasCodes;

export function isBlank(column: PlacedPlan, guard: Guard): string {
  const cell = `c${column.position}`;
  return `${guard.spaces.length === 0 || isReadAsDouble(column, guard) ? cell : trimmed(cell, guard)} is null`;
}

export function checked(column: PlacedPlan, guard: Guard): string {
  const [{ position, type, isPlain }, { fail }] = [column, guard];
  const cell = `c${position}`;
  if (column.gap) return `case when ${cell} <> ${literal(column.gap)} then ${fail} else ${cell} end`;
  if (!isPlain)
    return `case when ${cell} is not null then coalesce(${respelled(column) ?? `null::${type}`}, ${fail}) end`;
  if (type === "DOUBLE") return checkedDouble(column, guard);
  if (type === "VARCHAR") {
    const text = trimmed(cell, guard);
    return guard.isUnicode ? `nfc_normalize(${text})` : text;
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

function checkedDouble(column: PlacedPlan, guard: Guard): string {
  const [cell, { fail }] = [`c${column.position}`, guard];
  const value = isReadAsDouble(column, guard) ? cell : `try_cast(${cell} as double)`;
  const faults = [
    ...((column.largest ?? 0) < LARGE ? [`abs(${value}) >= ${LARGE} and isfinite(${value})`] : []),
    ...(value === cell
      ? []
      : [`${value} is null and ${cell} is not null`, `${cell} < '0:' and ltrim(${cell}) between '00' and '0:'`]),
  ];
  return faults.length > 0
    ? `case ${faults.map((fault) => `when ${fault} then ${fail}`).join(" ")} else ${value} end`
    : value;
}

/** Trimming is slow, so it is for the few values that need it. Narrow spaces and a guard sort before a bracket. */
function trimmed(cell: string, { spaces, fail }: Guard): string {
  const signs = [
    `${cell} < '('`,
    ...spaces.filter((space) => space > "(").map((space) => `prefix(${cell}, ${literal(space)})`),
    ...spaces.map((space) => `suffix(${cell}, ${literal(space)})`),
  ];
  const bare = unguardedSql(`trim(${cell}, ${literal(SPACES)})`);
  // DuckDB takes a quote that follows spaces for part of the text.
  const tidied = `case when regexp_matches(${cell}, '^\\s+"') then ${fail} else nullif(${bare}, '') end`;
  return `case when ${signs.join(" or ")} then ${tidied} else ${cell} end`;
}

/** For the commonest other spellings. It is NULL for a value that is written in any other way. */
export function respelled({ position, type, spelling, largest = 0 }: PlacedPlan): string | undefined {
  if (!spelling) return undefined;
  const [cell, { way, example }] = [`c${position}`, spelling];
  const where = (form: string, value: string): string =>
    `case when regexp_full_match(${cell}, ${literal(form)}) then ${value} end`;
  if (type === "DOUBLE" || type === "BIGINT") {
    const [group, mark] = way === "comma" ? ".," : ",.";
    const form = `-?(0|[1-9]\\d*|[1-9]\\d{0,2}([${group}]\\d{3})+)${type === "DOUBLE" ? `([${mark}]\\d+)?` : ""}`;
    const number = `try_cast(replace(replace(${cell}, '${group}', ''), ',', '.') as ${type})`;
    if (type === "BIGINT" || largest >= LARGE) return where(form, number);
    return where(
      form,
      `case when strlen(${cell}) <= ${Math.log10(LARGE)} or abs(${number}) < ${LARGE} then ${number} end`,
    );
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
