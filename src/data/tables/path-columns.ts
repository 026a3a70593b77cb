/** Columns that come from a file's path: its name, and what Spark writes as folders, as in sales/year=2026/part-0.csv. */
import { unescape as unescapePercents } from "node:querystring";
import { identifier, listOf, literal } from "../sql.ts";
import type { Origin } from "./table.ts";

/** DuckDB is told to give each row's real path in this column. */
export const PATH_COLUMN = "tiller_path";
const NO_VALUE = /^(__HIVE_DEFAULT_PARTITION__|NULL|)$/;
const FORMS = { BIGINT: /^-?(0|[1-9]\d{0,17})$/, DATE: /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/ };

type Files = Pick<Origin, "path" | "name">[];

export interface PathColumn {
  name: string;
  type: string;
  /** In SQL, one for each file. */
  values: string[];
}

export function partitionsIn(path: string): Map<string, string> {
  const folders = path.split("/").slice(0, -1);
  const pairs = folders.map((folder) => /^([^=]+)=(.*)$/.exec(folder)).filter((pair) => pair !== null);
  return new Map(pairs.map(([, key = "", value = ""]) => [key, unescapePercents(value)]));
}

export function pathColumnsOf(files: Files, namesFiles: boolean): PathColumn[] {
  const found = files.map(({ name }) => (namesFiles ? partitionsIn(name).set("filename", name) : partitionsIn(name)));
  return [...new Set(found.flatMap((each) => [...each.keys()]))].map((name) => {
    const texts = found.map((each) => each.get(name) ?? "");
    const given = texts.filter((text) => !NO_VALUE.test(text));
    const [type = "VARCHAR"] = Object.entries(FORMS).find(([, form]) => given.every((text) => form.test(text))) ?? [];
    return { name, type, values: texts.map((text) => (NO_VALUE.test(text) ? "null" : literal(text))) };
  });
}

/** A file's own column of the same name stands. */
export const missingFrom = (own: { name: string }[], columns: PathColumn[]): PathColumn[] =>
  columns.filter(({ name }) => !own.some((each) => each.name.toLowerCase() === name.toLowerCase()));

/** For a `select` over all the files, which has PATH_COLUMN. */
export function withPathColumns(select: string, columns: PathColumn[], files: Files): string {
  const firsts = [...Map.groupBy(files.keys(), (index) => files[index]?.path as string)];
  const index = `enum_code(${PATH_COLUMN}::enum(${listOf(firsts.map(([path]) => path)).slice(1, -1)}))::int + 1`;
  const added = columns.map(
    ({ name, type, values }) =>
      `([${firsts.map(([, [first = 0]]) => values[first])}]::${type}[])[${index}] as ${identifier(name)}`,
  );
  return `select ${[`* exclude (${PATH_COLUMN})`, ...added]} from (${select})`;
}
