/** Gives a column whose type differs between Parquet files one that changes none of its values, or refuses it. */
import { messageOf } from "../../protocol/describe.ts";
import type { Database } from "../engine/database.ts";
import { DECIMAL_DIGITS, DOUBLE_DIGITS, identifier, isFloating, kindOf } from "../sql.ts";
import { clash, type Sighting, widening } from "./disagreements.ts";
import type { Remark, Workshop } from "./table.ts";

/** It holds any BIGINT, and a double's usual fractions. */
const WIDE_DECIMAL = "DECIMAL(38,18)";
const INTEGER_DIGITS: Record<string, number | undefined> = {
  TINYINT: 3,
  SMALLINT: 5,
  INTEGER: 10,
  BIGINT: 19,
  UTINYINT: 3,
  USMALLINT: 5,
  UINTEGER: 10,
  UBIGINT: 20,
};

/** Files with the same columns. */
export interface Schema {
  /** Of the first. */
  name: string;
  relation: string;
  columns: { name: string; type: string }[];
}

type Placed = Sighting & { relation: string };

/** `casts` has what to replace in each schema, and `sightings` those of each column. */
export async function settleTypes(
  schemas: Schema[],
  workshop: Workshop,
): Promise<{ sightings: Sighting[][]; casts: string[][]; remarks: Remark[] }> {
  const all = schemas.map(({ name: file, relation, columns }) =>
    columns.map((column) => ({ ...column, file, relation, isEmpty: column.type === '"NULL"' })),
  );
  const columns = Map.groupBy(all.flat(), ({ name }) => name.toLowerCase());
  const [types, remarks] = [new Map<string, string>(), [] as Remark[]];
  for (const [key, sightings] of columns) {
    const filled = sightings.filter(({ isEmpty }) => !isEmpty);
    if (new Set(filled.map(({ type }) => type)).size < 2) continue;
    const isUsed = workshop.hasStar || workshop.namedColumns.has(key);
    const type = await typeToHold(isUsed ? await withoutPlaceholders(filled, workshop) : filled, isUsed, workshop);
    types.set(key, type ?? "VARCHAR");
    remarks.push(...(type ? widening(filled, type) : clash(filled)));
  }
  const casts = all.map((own) =>
    own.flatMap(({ name, type }) => {
      const [id, wanted = type] = [identifier(name), types.get(name.toLowerCase())];
      return wanted === type ? [] : `${converted(id, type, wanted)} as ${id}`;
    }),
  );
  return { sightings: [...columns.values()], casts, remarks };
}

/** A column of nothing but NULL is often written as text, which would make text of the other files' numbers. */
async function withoutPlaceholders(sightings: Placed[], { database }: Workshop): Promise<Placed[]> {
  for (const { name, relation } of sightings.filter(({ type }) => type === "VARCHAR"))
    if (await database.count(`(from ${relation} where ${identifier(name)} is not null limit 1)`)) return sightings;
  return sightings.filter(({ type }) => type !== "VARCHAR");
}

/** Values are read only where the types leave a doubt, and only of a column that the query uses. */
async function typeToHold(sightings: Placed[], isUsed: boolean, workshop: Workshop): Promise<string | undefined> {
  for (const type of await candidatesFor([...new Set(sightings.map(({ type }) => type))], workshop.database)) {
    const doubtful = sightings.filter((each) => !alwaysHolds(type, each.type));
    if (doubtful.length === 0 || (isUsed && (await holdsValues(type, doubtful, workshop)))) return type;
  }
  return undefined;
}

/** The best comes first. A file's own type serves where the others have only NULL, or only whole numbers. */
async function candidatesFor(types: string[], database: Database): Promise<string[]> {
  const own = types.filter((type) => type !== "VARCHAR");
  const areNumbers = types.every((type) => kindOf(type) === "number");
  if (areNumbers && types.some(isFloating)) return ["DOUBLE", ...own.filter((type) => !isFloating(type)), WIDE_DECIMAL];
  if (areNumbers && types.some((type) => type.startsWith("DECIMAL"))) {
    const most = (part: "whole" | "fraction"): number => Math.max(...types.map((type) => digitsOf(type)[part]));
    return [`DECIMAL(${Math.min(DECIMAL_DIGITS, most("whole") + most("fraction"))},${most("fraction")})`, ...own];
  }
  const union = `(${types.map((type) => `select null::${type}`).join(" union all ")})`;
  const joint = await database.columnsOf(union).catch(unlessMismatched([]));
  return [...new Set([...joint.map(({ type }) => type), ...own])];
}

const isExact = (type: string): boolean => kindOf(type) === "number" && !isFloating(type);

function digitsOf(type: string): { whole: number; fraction: number } {
  const [width = INTEGER_DIGITS[type] ?? DECIMAL_DIGITS, fraction = 0] = type.match(/\d+/g)?.map(Number) ?? [];
  return { whole: width - fraction, fraction };
}

function alwaysHolds(wide: string, narrow: string): boolean {
  if (wide === narrow || wide === "VARCHAR" || (wide === "DOUBLE" && narrow === "FLOAT")) return true;
  if (!isExact(narrow)) return false;
  const [has, needs] = [digitsOf(wide), digitsOf(narrow)];
  if (wide === "DOUBLE") return needs.whole + needs.fraction <= DOUBLE_DIGITS.kept;
  if (wide.startsWith("DECIMAL")) return has.whole >= needs.whole && has.fraction >= needs.fraction;
  return /^(SMALLINT|INTEGER|BIGINT|HUGEINT)$/.test(wide) && needs.fraction === 0 && has.whole > needs.whole;
}

/** Whether each value comes back the same from `type`. */
async function holdsValues(type: string, sightings: Placed[], { database, report }: Workshop): Promise<boolean> {
  for (const { name, type: own, file, relation } of sightings) {
    report(`Checking ${file}`);
    const id = identifier(name);
    const faults = [`${converted(converted(id, own, type), type, own)} is distinct from ${id}`];
    // Some larger ones come back too, but are shown and added up with other digits.
    if (type === "DOUBLE" && isExact(own)) faults.push(`abs(${id}::double) > ${Number.MAX_SAFE_INTEGER}`);
    const changed = database.count(`(from ${relation} where ${faults.join(" or ")} limit 1)`);
    if (await changed.catch(unlessMismatched(1))) return false;
  }
  return true;
}

/** Between kinds of fraction by way of text, since a cast makes 19.989999999999998 of 19.99. */
function converted(value: string, from: string, to: string): string {
  const isSpelled =
    [from, to].some(isFloating) && [from, to].every((type) => isFloating(type) || type.startsWith("DECIMAL"));
  return `try_cast(${value}${isSpelled ? "::varchar" : ""} as ${to})`;
}

/** DuckDB will not even try to cast between some types. */
const unlessMismatched =
  <T>(fallback: T) =>
  (error: unknown): T => {
    if (/^(Binder|Conversion|Mismatch Type) Error/.test(messageOf(error))) return fallback;
    throw error;
  };
