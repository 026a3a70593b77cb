/** The columns that Spark and Hive write in folders' names, as in sales/year=2026/part-0.csv. */
import { unescape as unescapePercents } from "node:querystring";
import { identifier, literal } from "../sql.ts";
import type { Part } from "./table.ts";

const NO_VALUE = /^(__HIVE_DEFAULT_PARTITION__|NULL|)$/;
const FORMS = { BIGINT: /^-?(0|[1-9]\d{0,17})$/, DATE: /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/ };

export function partitionsIn(path: string): Map<string, string> {
  const folders = path.split("/").slice(0, -1);
  const pairs = folders.map((folder) => /^([^=]+)=(.*)$/.exec(folder)).filter((pair) => pair !== null);
  return new Map(pairs.map(([, key = "", value = ""]) => [key, unescapePercents(value)]));
}

export function withPartitions(parts: Part[]): Part[] {
  const all = parts.flatMap(({ name }) => [...partitionsIn(name)]).filter(([, value]) => !NO_VALUE.test(value));
  const types = new Map<string, string>();
  for (const [key, pairs] of Map.groupBy(all, ([key]) => key)) {
    const [type] = Object.entries(FORMS).find(([, form]) => pairs.every(([, value]) => form.test(value))) ?? [];
    types.set(key, type ?? "VARCHAR");
  }
  return parts.map((part) =>
    [...partitionsIn(part.name)].reduce(
      (wider, [key, value]) => withConstant(wider, key, NO_VALUE.test(value) ? undefined : value, types.get(key)),
      part,
    ),
  );
}

/** A file's own column of that name stands. */
export function withConstant(part: Part, name: string, value: string | undefined, type = "VARCHAR"): Part {
  const { select, columns } = part;
  if (columns.length === 0 || columns.some((each) => each.name.toLowerCase() === name.toLowerCase())) return part;
  return {
    ...part,
    select: `select *, ${value === undefined ? "null" : literal(value)}::${type} as ${identifier(name)} from (${select})`,
    columns: [...columns, { name, type, isEmpty: false }],
  };
}
