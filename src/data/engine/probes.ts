/** The quick way's checks run only as a query reads values. Where it may not have, they are run by themselves. */
import { messageOf } from "../../protocol/describe.ts";
import type { Probe } from "../tables/table.ts";
import type { Database } from "./database.ts";

const TYPE_ERROR = /^Conversion Error|^Binder Error: (No function matches|Cannot (compare|mix))/;

async function runProbes(database: Database, probes: Probe[]): Promise<void> {
  for (const [select, some] of Map.groupBy(probes, ({ select }) => select))
    await database.run(`select ${some.map(({ value }) => `max(${value})`)} from (${select})`);
}

/** Rejects as an untidy file does if the query failed, or its plan skips a check, only for a type that was wrong. */
export async function probing<T>(database: Database, probes: Probe[], sql: string, run: () => Promise<T>): Promise<T> {
  if (probes.length === 0) return run();
  const outcome = await run().catch(async (error) => {
    if (TYPE_ERROR.test(messageOf(error))) await runProbes(database, probes);
    throw error;
  });
  // To DuckDB, no date can lie between noon and two, so it does not look.
  const plan = (await database.rows(`explain (format json) ${sql}`)).join();
  // What is left of such a plan may read the column elsewhere, but stop early.
  const isPruned = plan.includes('"EMPTY_RESULT"');
  const skipped = probes.filter(({ cell }) => isPruned || !plan.includes(`"${cell}"`));
  await runProbes(database, skipped);
  return outcome;
}
