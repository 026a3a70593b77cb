/** SQL that reads a value of a large CSV file. It checks and tidies only as far as the column's blemishes call for. */
import { literal, normalized } from "../sql.ts";
import type { Blemish } from "./csv-judge.ts";
import { unguardedSql } from "./formulas.ts";
import type { PlacedPlan } from "./tidy.ts";
import { convertedSql, formOf } from "./value-forms.ts";

/** Those that the careful way trims. */
const SPACES =
  " \t\r\n\v\f\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

export type CheckedColumn = PlacedPlan & { blemishes: Set<Blemish> };

/** Any other column is read as text. */
export const isReadTyped = ({ isPlain, gap, blemishes }: CheckedColumn): boolean =>
  isPlain && !gap && !blemishes.has("misfit");

/** `fail` is the SQL that gives up on the file. */
export function checkedValue(column: CheckedColumn, fail: string): string {
  const { position, type, isPlain, isEmpty, gap, blemishes } = column;
  const cell = `c${position}`;
  if (isPlain && type === "VARCHAR") {
    const text = blemishes.has("edges") ? trimmed(cell) : cell;
    return blemishes.has("accents") ? normalized(text) : text;
  }
  if (isReadTyped(column)) return cell;
  const isValue = gap ? `${cell} <> ${literal(gap)}` : `${cell} is not null`;
  if (isEmpty) return `case when ${isValue} then ${fail} else ${cell} end`;
  const form = formOf(column);
  let value = form ? convertedSql(cell, column) : `null::${type}`;
  if (form && blemishes.has("misfit"))
    value = `case when regexp_full_match(${cell}, ${literal(` *(${form.pattern}) *`)}) then ${value} end`;
  return `case when ${isValue} then coalesce(${value}, ${fail}) end`;
}

/** Trimming is slow, so it is for the few values that may need it. Narrow spaces and a guard sort before a bracket. */
function trimmed(cell: string): string {
  const isSpace = (end: string): string => `contains(${literal(SPACES)}, ${end}(${cell}, 1))`;
  const mayNeedIt = `${cell} < '(' or (${cell} > '~' and ${isSpace("left")}) or ${isSpace("right")}`;
  // With so many spaces to look for, DuckDB's trim takes six times as long.
  const bare = `regexp_extract(${cell}, ${literal(`(?s)[^${SPACES}](.*[^${SPACES}])?`)})`;
  return `case when ${mayNeedIt} then nullif(${unguardedSql(bare)}, '') else ${cell} end`;
}
