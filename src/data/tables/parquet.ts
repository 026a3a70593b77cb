/** Parquet files, which DuckDB reads as they are. */
import { asPattern, listOf } from "../sql.ts";
import { missingFrom, PATH_COLUMN, partitionsIn, pathColumnsOf, withPathColumns } from "./path-columns.ts";
import type { Joined, Origin, Workshop } from "./table.ts";

export async function openParquet(files: Origin[], { database, namesFiles }: Workshop): Promise<Joined> {
  const paths = listOf(files.map(({ path }) => asPattern(path)));
  const read = (options: string): string => `read_parquet(${paths}, union_by_name = ${files.length > 1}, ${options})`;
  const plain = read("hive_partitioning = false");
  const wanted = pathColumnsOf(files, namesFiles);
  if (wanted.length === 0) return { select: `from ${plain}`, remarks: [] };

  const added = missingFrom(await database.columnsOf(plain), wanted);
  const keys = wanted.map(({ name }) => name).join("/");
  // DuckDB's own partitions let a filter skip files. But they replace a file's column, and must be alike in all paths.
  const isRegular =
    added.length === wanted.length && files.every(({ path }) => [...partitionsIn(path).keys()].join("/") === keys);
  const select = isRegular
    ? `from ${read("hive_partitioning = true")}`
    : withPathColumns(`from ${read(`hive_partitioning = false, filename = '${PATH_COLUMN}'`)}`, added, files);
  return { select, remarks: [] };
}
