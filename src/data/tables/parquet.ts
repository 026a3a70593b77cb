/** Parquet files, which DuckDB reads as they are. */
import type { Database } from "../engine/database.ts";
import { asPattern, identifier, listOf, literal } from "../sql.ts";
import { absences } from "./disagreements.ts";
import { type Schema, settleTypes } from "./parquet-types.ts";
import { missingFrom, PATH_COLUMN, partitionsIn, pathColumnsOf, withPathColumns } from "./path-columns.ts";
import type { Joined, Origin, Remark, Workshop } from "./table.ts";
import { unionOf } from "./union.ts";

const PLAIN = "hive_partitioning = false";

type Named = Pick<Origin, "path" | "name">;

const pathsOf = (files: Named[]): string => listOf(files.map(({ path }) => asPattern(path)));

const reader = (files: Named[], options = PLAIN): string =>
  `read_parquet(${pathsOf(files)}, union_by_name = ${files.length > 1}, ${options})`;

export async function openParquet(files: Origin[], workshop: Workshop): Promise<Joined> {
  const { database, namesFiles } = workshop;
  const schemas = files.length > 1 ? await differingSchemas(files, database) : [];
  const { sightings, casts, remarks } = await settleTypes(schemas, workshop);
  remarks.unshift(
    ...absences(
      sightings,
      schemas.map(({ name }) => name),
    ),
  );

  const areAlike = casts.flat().length === 0;
  // DuckDB's own union would round values to the type that it picks.
  const selectOf = (options: string): string =>
    areAlike
      ? `from ${reader(files, options)}`
      : unionOf(
          schemas.map(
            (schema, at) =>
              `select * ${casts[at]?.length ? `replace (${casts[at]})` : ""} from ${reader(schema.files, options)}`,
          ),
        );
  const wanted = pathColumnsOf(files, namesFiles);
  if (wanted.length === 0) return { select: selectOf(PLAIN), remarks };

  const added = missingFrom(await database.columnsOf(`(${selectOf(PLAIN)})`), wanted);
  const keys = wanted.map(({ name }) => name).join("/");
  // DuckDB's own partitions let a filter skip files. But they replace a file's column, and must be alike in all paths.
  const isRegular =
    added.length === wanted.length && files.every(({ path }) => [...partitionsIn(path).keys()].join("/") === keys);
  if (!isRegular)
    return { select: withPathColumns(selectOf(`${PLAIN}, filename = '${PATH_COLUMN}'`), added, files), remarks };
  // Each schema's files would give a partition a type of their own.
  const types = wanted.map(({ name, type }) => `${identifier(name)}: ${literal(type)}`);
  const options = areAlike ? "hive_partitioning = true" : `hive_types = {${types}}`;
  return { select: selectOf(options), remarks };
}

/** For files that a call reads by DuckDB's own rules, which may round the values of one to the type of another. */
export async function doubtsOverTypes(files: Named[], database: Database): Promise<Remark[]> {
  if (files.length < 2 || !files.every(({ name }) => /\.parquet$/i.test(name))) return [];
  const columns = (await differingSchemas(files, database)).flatMap(({ columns }) => columns);
  return [...Map.groupBy(columns, ({ name }) => name.toLowerCase())]
    .map(([column, alike]) => ({ column, types: new Set(alike.map(({ type }) => type)) }))
    .filter(({ types }) => types.size > 1)
    .map(({ column, types }) => ({
      column,
      text: `Column ${column} is ${[...types].join(" or ")} by file, and read_parquet may round it. A plain pattern, as in from 'sales/*.parquet', keeps every value.`,
    }));
}

/** There are none if all agree. One file of each schema is described, since a pattern may match thousands. */
async function differingSchemas(files: Named[], database: Database): Promise<(Schema & { files: Named[] })[]> {
  const numbers = new Map(
    await database.rows<[string, bigint]>(`
      select file_name, dense_rank() over (order by list_sort(list((name, duckdb_type))))
      from parquet_schema(${pathsOf(files)}) group by 1`),
  );
  const groups = Map.groupBy(files, ({ path }) => numbers.get(path));
  if (groups.size < 2) return [];
  const schemas = [];
  for (const alike of groups.values()) {
    const first = alike[0] as Named;
    const columns = await database.columnsOf(reader([first]));
    schemas.push({ name: first.name, files: alike, relation: reader(alike), columns });
  }
  return schemas;
}
