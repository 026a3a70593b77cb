/** Parquet files, which DuckDB reads as they are. */
import { asPattern, listOf } from "../sql.ts";
import { partitionsIn } from "./partitions.ts";
import type { Workshop } from "./table.ts";
import type { Joined } from "./union.ts";

export async function openParquet(paths: string[], { database, namesFiles }: Workshop): Promise<Joined> {
  const read = (options = ""): string =>
    `read_parquet(${listOf(paths.map(asPattern))}, union_by_name = ${paths.length > 1}, filename = ${namesFiles}${options})`;
  const keys = new Set([...partitionsIn(paths[0] ?? "").keys()].map((key) => key.toLowerCase()));
  // DuckDB would put the value in a folder's name in the place of the files' own column.
  const plain = read(", hive_partitioning = false");
  const clashes = keys.size > 0 && (await database.columnsOf(plain)).some(({ name }) => keys.has(name.toLowerCase()));
  return { select: `from ${clashes ? plain : read()}`, remarks: [] };
}
