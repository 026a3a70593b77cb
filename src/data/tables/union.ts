/** Makes one table of several CSV files or workbooks, whose columns are matched by name. */
import { identifier } from "../sql.ts";
import { differInKind, disagreementsOver, type Sighting } from "./disagreements.ts";
import { missingFrom, type PathColumn } from "./path-columns.ts";
import type { Joined, Part, TableColumn } from "./table.ts";

const keyOf = ({ name }: TableColumn): string => name.toLowerCase();

function sightingsIn(parts: Part[]): Map<string, Sighting[]> {
  const all = parts.flatMap(({ name: file, columns }) => columns.map((column) => ({ ...column, file })));
  return Map.groupBy(all, keyOf);
}

/** The columns that are text in the whole, in lower case. Converting them first would make 1.1 of 1.10. */
export const mixedColumns = (parts: Part[]): string[] =>
  [...sightingsIn(parts)].filter(([, sightings]) => differInKind(sightings)).map(([key]) => key);

export const remarksOnFit = (parts: Part[]): Joined["remarks"] =>
  disagreementsOver(
    [...sightingsIn(parts).values()],
    parts.map(({ name }) => name),
  );

export function joinParts(parts: Part[], pathColumns: PathColumn[], namedColumns: Set<string>): string {
  const types = new Map([...sightingsIn(parts)].map(([key, sightings]) => [key, sharedType(sightings)]));

  function retyped(column: TableColumn): string | [] {
    const [id, type] = [identifier(column.name), types.get(keyOf(column))];
    // The quick way is never taken for an empty column that is named, so this one is known to be empty.
    if (!type) return namedColumns.has(keyOf(column)) && !column.gap ? `null as ${id}` : [];
    // An empty column is read as text, which would make text of the other files' numbers too.
    return column.isEmpty || (type === "TIMESTAMPTZ" && column.type !== type)
      ? `try_cast(${id} as ${type}) as ${id}`
      : [];
  }
  const selects = parts.map(({ select, columns }, index) => {
    const replaced = columns.flatMap(retyped);
    const added = missingFrom(columns, pathColumns).map(
      ({ name, type, values }) => `${values[index]}::${type} as ${identifier(name)}`,
    );
    const own = replaced.length > 0 ? `* replace (${replaced})` : "*";
    return replaced.length + added.length > 0 ? `select ${[own, ...added]} from (${select})` : select;
  });
  return unionOf(selects);
}

/** A zone wins, since DuckDB would drop it for the sake of nanoseconds. */
function sharedType(sightings: Sighting[]): string | undefined {
  const types = sightings.filter(({ isEmpty }) => !isEmpty).map(({ type }) => type);
  return types.find((type) => type === "TIMESTAMPTZ") ?? types[0];
}

/** In halves, since DuckDB limits how deep a statement nests. */
export function unionOf(selects: string[]): string {
  if (selects.length === 1) return selects[0] as string;
  const half = selects.length >> 1;
  return `(${unionOf(selects.slice(0, half))}) union all by name (${unionOf(selects.slice(half))})`;
}
