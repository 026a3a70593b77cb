/** Makes one table of several files, whose columns are matched by name. */
import { identifier, kindOf } from "../sql.ts";
import type { Remark, Table, TableColumn } from "./table.ts";

export type Part = Table & { name: string };
export type Joined = Pick<Table, "select" | "remarks">;

/** By a column's name in lower case, the first file to have it as each type. */
type Types = Map<string, Map<string, string>>;

export function joinParts(parts: Part[], namedColumns: Set<string>): Joined {
  const types: Types = new Map();
  for (const part of parts)
    for (const { name, type, isEmpty } of part.columns)
      if (!isEmpty) types.getOrInsert(name.toLowerCase(), new Map()).getOrInsert(type, part.name);
  const shaped = parts.filter(({ columns }) => columns.length > 0);
  return {
    select: unionOf((shaped.length > 0 ? shaped : parts).map((part) => withEmptiesTyped(part, types, namedColumns))),
    remarks: [...[...types].flatMap(disagreement), ...parts.flatMap(({ remarks }) => remarks)],
  };
}

/** A column with no values is read as text, which would make text of the other files' numbers too. */
function withEmptiesTyped({ select, columns }: Part, types: Types, namedColumns: Set<string>): string {
  const replace = ({ name }: TableColumn): string | [] => {
    const [type] = types.get(name.toLowerCase())?.keys() ?? [];
    // A cast keeps the quick way's check that it is empty. That way is never taken for an empty column that is named.
    if (type) return `try_cast(${identifier(name)} as ${type}) as ${identifier(name)}`;
    return namedColumns.has(name.toLowerCase()) ? `null as ${identifier(name)}` : [];
  };
  const replaced = columns.filter(({ isEmpty }) => isEmpty).flatMap(replace);
  return replaced.length > 0 ? `select * replace (${replaced}) from (${select})` : select;
}

function disagreement([column, files]: [string, Map<string, string>]): Remark | [] {
  const kinds = new Set([...files.keys()].map((type) => kindOf(type).replace("timestamp", "date")));
  if (kinds.size < 2) return [];
  const cases = [...files].map(([type, name]) => `${type} in ${name}`).join(", ");
  return { column, text: `Column ${column} differs between files, and may sort as text: ${cases}.` };
}

/** In halves, since DuckDB limits how deep a statement nests. */
function unionOf(selects: string[]): string {
  if (selects.length === 1) return selects[0] as string;
  const half = selects.length >> 1;
  return `(${unionOf(selects.slice(0, half))}) union all by name (${unionOf(selects.slice(half))})`;
}
