import type { Column } from "./messages.ts";

export const BIGINT_DIGITS = 18;
/** A HUGEINT holds as many. */
export const DECIMAL_DIGITS = 38;
/** A double keeps 15 digits of any number, and needs up to 17 to be written out. */
export const DOUBLE_DIGITS = { kept: 15, written: 17 };
/** A number with no more places is taken for an exact amount, and not for a double that was written out. */
export const MONEY_PLACES = 4;

export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;
export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const listOf = (texts: string[]): string => `[${texts.map(literal).join(", ")}]`;

/** DuckDB takes every path for a pattern. */
export const asPattern = (path: string): string => path.replace(/[*?[]/g, "[$&]");

/** In Unicode's composed form. DuckDB's own function drops all that follows a NUL. */
export const normalized = (text: string): string =>
  `case when contains(${text}, chr(0))
    then array_to_string([nfc_normalize(piece) for piece in string_split(${text}, chr(0))], chr(0))
    else nfc_normalize(${text}) end`;

export const isFloating = (type: string): boolean => type === "FLOAT" || type === "DOUBLE";

export function kindOf(type: string): Column["kind"] {
  if (/^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\))$/.test(type)) return "number";
  if (/^TIMESTAMP[\w ]*$/.test(type)) return "timestamp";
  if (type === "DATE") return "date";
  return /^(VARCHAR|ENUM\(.*\))$/.test(type) ? "text" : "other";
}
