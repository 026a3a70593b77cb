/** How a column's values must be written for DuckDB to read them as the careful way would. */
import { BIGINT_DIGITS, DECIMAL_DIGITS } from "../sql.ts";
import type { ColumnPlan, Spelling } from "./column-plans.ts";

/** From here on, a double may lose the cents. */
const LARGE_DIGITS = 13;
const DATE = "([1-9]\\d{3}|0\\d\\d[1-9])-\\d\\d-\\d\\d";

/** All that the patterns ask for by name. Their case matters only in E. */
export const FORM_SIGNS = "+-.,:/truefalsniyzE";

export interface Form {
  /** For both JavaScript and DuckDB. A cast alone would round 1.5, drop the zeros of 007, and cut the time off a date. */
  pattern: string;
  /** A last digit that makes the start of a value match this has no bearing on whether the value fits. */
  spare?: string;
  /** It may stand in the place of a value. */
  gap?: string;
}

/** There is none for text, or where only the careful way can convert the values. */
export function formOf(column: ColumnPlan): Form | undefined {
  const { isPlain, spelling, gap } = column;
  const form = isPlain ? plainForm(column) : spelling && respelledForm(column, spelling);
  return form && { ...form, gap };
}

function plainForm(column: ColumnPlan): Form | undefined {
  const { type } = column;
  const whole = `(0|[1-9]\\d{0,${mostDigits(column) - 1}})`;
  if (type === "BOOLEAN") return { pattern: "(?i:true|false)" };
  if (type === "DATE") return { pattern: DATE };
  // Three zeros may be a thousand.
  if (type.endsWith("INT")) return { pattern: `-?${whole}(\\.00?)?` };
  if (type === "DOUBLE") {
    // 12E3 may be a code.
    const number = `(${whole}(\\.\\d+)?|\\.\\d+)(e[-+]?\\d{1,3}|E[-+]\\d{1,3})?|${whole}\\.\\d+E\\d{1,3}`;
    return { pattern: `-?(${number}|(?i:nan|inf|infinity))`, spare: "\\.\\d\\d$" };
  }
  if (type.startsWith("DECIMAL")) return withFraction(`-?${whole}(`, Number(/(\d+)\)/.exec(type)?.[1]), ")?");
  if (!type.startsWith("TIMESTAMP")) return undefined;
  const zone = type === "TIMESTAMPTZ" ? "((?i:z)|[-+]\\d\\d(:?\\d\\d)?)?" : "";
  return withFraction(`${DATE}((?i:[ t])\\d\\d:\\d\\d:\\d\\d(`, type === "TIMESTAMP_NS" ? 9 : 6, `)?${zone})?`);
}

const withFraction = (before: string, places: number, after: string): Form => ({
  pattern: `${before}\\.\\d{1,${places}}0*${after}`,
  spare: `\\.\\d{${places}}0$`,
});

function respelledForm(column: ColumnPlan, spelling: Spelling): Form | undefined {
  const { type } = column;
  if (type === "DATE") {
    const separator = separatorIn(spelling);
    return separator ? { pattern: ["\\d\\d?", "\\d\\d?", "\\d{4}"].join(`[${separator}]`) } : undefined;
  }
  const [group, mark] = marksOf(spelling);
  const digits = mostDigits(column);
  const whole = `-?(0|[1-9]\\d{0,${digits - 1}}|[1-9]\\d{0,2}([${group}]\\d{3}){1,${Math.floor(digits / 3) - 1}})`;
  if (type === "DOUBLE") return { pattern: `${whole}([${mark}]\\d+)?`, spare: `[${mark}]\\d\\d$` };
  return type === "BIGINT" ? { pattern: whole } : undefined;
}

function mostDigits({ type, largest = 0 }: ColumnPlan): number {
  if (type === "DOUBLE" && largest < 10 ** LARGE_DIGITS) return LARGE_DIGITS;
  return type === "BIGINT" ? BIGINT_DIGITS : DECIMAL_DIGITS;
}

const marksOf = ({ way }: Spelling): string[] => (way === "comma" ? [".", ","] : [",", "."]);
const separatorIn = ({ example }: Spelling): string | undefined => /^\d\d?([-/.])\d\d?\1\d{4}$/.exec(example)?.[1];

/** SQL for the value of a text that has its column's form. It is NULL for the likes of 30 February. */
export function convertedSql(text: string, { type, isPlain, spelling }: ColumnPlan): string {
  if (isPlain || !spelling) return `try_cast(${text} as ${type})`;
  if (type !== "DATE") return `try_cast(replace(replace(${text}, '${marksOf(spelling)[0]}', ''), ',', '.') as ${type})`;
  const separator = separatorIn(spelling);
  const order = spelling.way === "dmy" || separator === "." ? ["%d", "%m"] : ["%m", "%d"];
  return `try_strptime(${text}, '${[...order, "%Y"].join(separator)}')::date`;
}
