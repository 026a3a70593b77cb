/** Loads the records of JSON files into one table. DuckDB finds their structure from all of them. */
import { messageOf } from "../../protocol/describe.ts";
import type { Database } from "../engine/database.ts";
import { asPattern, identifier, listOf } from "../sql.ts";
import { restoreDigits } from "./json-digits.ts";
import { strictCopy } from "./loose-json.ts";
import { PATH_COLUMN } from "./path-columns.ts";
import { inFile, type Origin, type Remark, type Workshop } from "./table.ts";

/** A format that nothing has, so that DuckDB does not guess the order of day and month. */
const NO_DATES = "dateformat = 'never %Y', timestampformat = 'never %Y'";
const MALFORMED = /Malformed JSON in file "(.*?)", (.*?)\.?\s*(Try |\n|$)/;

export type Columns = Awaited<ReturnType<Database["columnsOf"]>>;

export interface Records {
  /** It has PATH_COLUMN too. */
  table: string;
  columns: Columns;
  /** With the paths that were read. */
  files: Origin[];
  remarks: Remark[];
}

export async function loadRecords(given: Origin[], workshop: Workshop): Promise<Records> {
  const [table, files] = [identifier(crypto.randomUUID()), [...given]];
  const remarks: Remark[] = [];
  // Each failure mends one more file, or is the last.
  for (;;) {
    workshop.report();
    try {
      return { table, columns: await load(files, table, workshop.database), files, remarks };
    } catch (error) {
      const [, path, cause] = MALFORMED.exec(messageOf(error)) ?? [];
      const index = files.findIndex((each) => each.path === path);
      const file = files[index];
      if (!file) throw error;
      const copy = file === given[index] && (await inFile(file, strictCopy(file.path, workshop)));
      if (!copy) throw new Error(`${file.name}: It is not valid JSON: ${cause}.`);
      files[index] = { ...file, path: copy };
      remarks.push({ text: `${file.name}: Comments, a code fence or a last comma were left out.` });
    }
  }
}

async function load(files: Origin[], table: string, database: Database): Promise<Columns> {
  const paths = listOf(files.map(({ path }) => asPattern(path)));
  await database.run(`
    create or replace table ${table} as
    from read_json(${paths}, hive_partitioning = false, filename = '${PATH_COLUMN}', sample_size = -1,
      maximum_sample_files = -1, ${NO_DATES})`);
  const doubles = (await database.columnsOf(table)).filter(({ type }) => type === "DOUBLE").map(({ name }) => name);
  await restoreDigits(table, doubles, paths, database);
  return (await database.columnsOf(table)).filter(({ name }) => name !== PATH_COLUMN);
}
