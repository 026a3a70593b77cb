/** Parquet files, which DuckDB reads as they are. */
import type { Database } from "../engine/database.ts";
import { asPattern, listOf } from "../sql.ts";
import { type Sighting, widenings } from "./disagreements.ts";
import { missingFrom, PATH_COLUMN, partitionsIn, pathColumnsOf, withPathColumns } from "./path-columns.ts";
import type { Joined, Origin, Remark, Workshop } from "./table.ts";

const pathsOf = (files: Origin[]): string => listOf(files.map(({ path }) => asPattern(path)));

export async function openParquet(files: Origin[], { database, namesFiles }: Workshop): Promise<Joined> {
  const read = (options: string): string =>
    `read_parquet(${pathsOf(files)}, union_by_name = ${files.length > 1}, ${options})`;
  const plain = read("hive_partitioning = false");
  const remarks = files.length > 1 ? await remarksOnTypes(files, plain, database) : [];
  const wanted = pathColumnsOf(files, namesFiles);
  if (wanted.length === 0) return { select: `from ${plain}`, remarks };

  const added = missingFrom(await database.columnsOf(plain), wanted);
  const keys = wanted.map(({ name }) => name).join("/");
  // DuckDB's own partitions let a filter skip files. But they replace a file's column, and must be alike in all paths.
  const isRegular =
    added.length === wanted.length && files.every(({ path }) => [...partitionsIn(path).keys()].join("/") === keys);
  const select = isRegular
    ? `from ${read("hive_partitioning = true")}`
    : withPathColumns(`from ${read(`hive_partitioning = false, filename = '${PATH_COLUMN}'`)}`, added, files);
  return { select, remarks };
}

/** One file of each schema is described, since a pattern may match thousands. */
async function remarksOnTypes(files: Origin[], whole: string, database: Database): Promise<Remark[]> {
  const firsts = await database.rows<[string]>(`
    select min(file_name) from (
      select file_name, list_sort(list((name, duckdb_type))) fields from parquet_schema(${pathsOf(files)}) group by 1)
    group by fields`);
  if (firsts.length < 2) return [];
  const paths = new Set(firsts.flat());
  const sightings: Sighting[] = [];
  for (const file of files.filter(({ path }) => paths.has(path)))
    for (const column of await database.columnsOf(`read_parquet(${pathsOf([file])}, hive_partitioning = false)`))
      sightings.push({ ...column, file: file.name, isEmpty: column.type === '"NULL"' });
  return widenings(await database.columnsOf(whole), sightings);
}
