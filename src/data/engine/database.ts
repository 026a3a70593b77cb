/** A DuckDB instance for one query. Once it is confined, no SQL can widen what it reaches. */

import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as DuckDB from "@duckdb/node-api";
import { messageOf } from "../../protocol/describe.ts";
import { duckdbPath } from "../../tools/installed.ts";
import type { Bounds } from "../messages.ts";
import { asPattern, listOf } from "../sql.ts";

const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  allow_community_extensions: "false",
  allow_persistent_secrets: "false",
  // It hands a cast to the CSV reader, where try_cast fails on what it should make NULL.
  disabled_optimizers: "type_pushdown",
};

/** Its addon needs a library beside it, so it cannot be part of the executable. */
function loadDuckDB(): typeof DuckDB {
  try {
    return createRequire(duckdbPath())(duckdbPath());
  } catch (error) {
    throw new Error(`DuckDB does not load. Install Tiller again, with its optional dependencies. ${messageOf(error)}`);
  }
}

export class Database {
  private constructor(
    private readonly instance: DuckDB.DuckDBInstance,
    readonly connection: DuckDB.DuckDBConnection,
    private readonly parser: DuckDB.DuckDBPreparedStatement,
    /** For what spills, and for tidied copies. It goes with the instance. */
    readonly folder: string,
  ) {}

  static async open(scratch: string, { memoryMb, spillMb }: Bounds): Promise<Database> {
    const folder = mkdtempSync(join(scratch, "query-"));
    const instance = await loadDuckDB().DuckDBInstance.create(":memory:", {
      ...SETTINGS,
      memory_limit: `${memoryMb}MB`,
      temp_directory: folder,
      max_temp_directory_size: `${spillMb}MB`,
    });
    const connection = await instance.connect();
    await connection.run(
      "set TimeZone = 'UTC'; set parquet_metadata_cache = true; set enable_progress_bar = true; set enable_progress_bar_print = false",
    );
    const parser = await connection.prepare("select json_serialize_sql($1::varchar, skip_empty := true)");
    return new Database(instance, connection, parser, folder);
  }

  /** It can then reach only `paths` and its own folder. */
  async confine(paths: string[]): Promise<void> {
    await this.run(`
      set allowed_paths = ${listOf([...new Set([...paths, ...paths.map(asPattern)])])};
      set enable_external_access = false;
      set lock_configuration = true`);
  }

  /** Resolves with the tree as JSON. Nothing is run. */
  async parse(sql: string): Promise<string> {
    this.parser.bindVarchar(1, sql);
    return String((await this.parser.runAndReadAll()).value(0, 0));
  }

  async run(sql: string): Promise<void> {
    await this.connection.run(sql);
  }

  async rows<Row = (string | null)[]>(sql: string): Promise<Row[]> {
    return (await this.connection.runAndReadAll(sql)).getRowsJS() as Row[];
  }

  async count(relation: string): Promise<number> {
    return Number((await this.rows(`select count(*) from ${relation}`))[0]?.[0]);
  }

  async columnsOf(relation: string): Promise<{ name: string; type: string }[]> {
    const rows = await this.rows<[string, string]>(`describe from ${relation}`);
    return rows.map(([name, type]) => ({ name, type }));
  }

  close(): void {
    this.parser.destroySync();
    this.connection.closeSync();
    this.instance.closeSync();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
