/** Runs a query beside the checks of its files. Neither its answer nor its error counts until they have passed. */
import { messageOf } from "../../protocol/describe.ts";
import type { Workshop } from "../tables/table.ts";

const INTERRUPT_MS = 10;

export async function runChecked<T>(workshop: Workshop, run: () => Promise<T>): Promise<[T, string[]]> {
  const { database, checks, probes } = workshop;
  const running = run();
  const ended = Promise.allSettled([running]);
  const notes = await Promise.all(checks).catch(async (error) => {
    // DuckDB forgets an interrupt that comes between two statements.
    const timer = setInterval(() => database.connection.interrupt(), INTERRUPT_MS);
    await ended;
    clearInterval(timer);
    throw error;
  });
  const outcome = await running.catch(async (error) => {
    // A column that holds 9999-99-99 is text, and may be compared with it.
    if (/^Conversion Error|^Binder Error: (No function matches|Cannot (compare|mix))/.test(messageOf(error)))
      for (const probe of probes) await database.run(probe);
    throw error;
  });
  return [outcome, notes.flat()];
}
