/** Makes one table of several files, whose columns are matched by name. */
import { identifier } from "../sql.ts";
import { differInKind, disagreementsOver, type Sighting } from "./disagreements.ts";
import type { Part, Table, TableColumn } from "./table.ts";

export type Joined = Pick<Table, "select" | "remarks">;

/** The type that a column has in the files that give it values. It is `isForced` on them if they disagree. */
type Shared = { type: string; isForced: boolean } | undefined;

const keyOf = ({ name }: TableColumn): string => name.toLowerCase();

export function joinParts(all: Part[], namedColumns: Set<string>): Joined {
  const shaped = all.filter(({ columns }) => columns.length > 0);
  const parts = shaped.length > 0 ? shaped : all;
  const sightings = parts.flatMap(({ name: file, columns }) => columns.map((column) => ({ ...column, file })));
  const columns = Map.groupBy(sightings, keyOf);
  const types = new Map([...columns].map(([key, each]) => [key, sharedType(each)]));

  function retyped(column: TableColumn): string | [] {
    const [id, shared] = [identifier(column.name), types.get(keyOf(column))];
    // The quick way is never taken for an empty column that is named, so this one is known to be empty.
    if (!shared) return namedColumns.has(keyOf(column)) ? `null as ${id}` : [];
    // An empty column is read as text, which would make text of the other files' numbers too.
    return shared.isForced || column.isEmpty ? `try_cast(${id} as ${shared.type}) as ${id}` : [];
  }
  const selects = parts.map(({ select, columns }) => {
    const replaced = columns.flatMap(retyped);
    return replaced.length > 0 ? `select * replace (${replaced}) from (${select})` : select;
  });
  const files = parts.map(({ name }) => name);
  return {
    select: unionOf(selects),
    remarks: [...disagreementsOver([...columns.values()], files), ...all.flatMap(({ remarks }) => remarks)],
  };
}

function sharedType(sightings: Sighting[]): Shared {
  const filled = sightings.filter(({ isEmpty }) => !isEmpty);
  if (differInKind(filled)) return { type: "VARCHAR", isForced: true };
  return filled[0] && { type: filled[0].type, isForced: false };
}

/** In halves, since DuckDB limits how deep a statement nests. */
function unionOf(selects: string[]): string {
  if (selects.length === 1) return selects[0] as string;
  const half = selects.length >> 1;
  return `(${unionOf(selects.slice(0, half))}) union all by name (${unionOf(selects.slice(half))})`;
}
