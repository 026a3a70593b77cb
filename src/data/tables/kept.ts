/** The careful way is slow for a large file, so the last few clean copies are kept for the next query that may read it. */
import { linkSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { asPattern, literal } from "../sql.ts";
import { keyOf } from "./remembered.ts";
import type { Origin, Table, Workshop } from "./table.ts";

const MOST_KEPT = 3;
/** A file that is quick to read again is not worth the risk that its times miss a change. */
const SMALLEST_BYTES = 250_000;

const kept = new Map<string, Required<Table>>();

export async function keeping(origin: Origin, { database }: Workshop, open: () => Promise<Table>): Promise<Table> {
  const { folder } = database;
  const key = keyOf(origin);
  const known = kept.get(key);
  // A query can reach only its own folder.
  if (known) return linked(known, folder);
  const table = await open();
  if (!table.copy || Bun.file(origin.path).size < SMALLEST_BYTES) return table;
  kept.set(key, linked({ ...table, copy: table.copy }, dirname(folder)));
  for (const [old, { copy }] of [...kept].slice(0, -MOST_KEPT)) {
    rmSync(copy);
    kept.delete(old);
  }
  return table;
}

function linked(table: Required<Table>, folder: string): Required<Table> {
  const copy = join(folder, crypto.randomUUID());
  linkSync(table.copy, copy);
  return {
    ...table,
    copy,
    select: table.select.replace(literal(asPattern(table.copy)), () => literal(asPattern(copy))),
  };
}
