/** `tiller __data SCRATCH BOUNDS`: answers one request at a time, and ends when Tiller does. */
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { messageOf } from "../../protocol/describe.ts";
import type { Bounds, Reply, Request } from "../messages.ts";
import { Database } from "./database.ts";
import { execute } from "./execute.ts";
import { parseStatement, type Statement } from "./statement.ts";

const PROGRESS_MS = 500;
const REST_MS = 20;

const send = (reply: Reply): unknown => process.send?.(reply);

export function runEngine([scratch = "", given = ""]: string[]): Promise<number> {
  if (!process.send || !basename(scratch).startsWith("tiller-data-")) throw new Error("Only Tiller starts __data.");
  const bounds: Bounds = JSON.parse(given);
  /** Opened ahead of the query that will use it up. */
  let next: Promise<Database> | undefined;
  /** A query is parsed for its names, and run next. */
  let parsed: { sql: string; statement: Statement } | undefined;
  let stop = new AbortController();

  async function answer(request: Exclude<Request, { type: "interrupt" }>): Promise<void> {
    stop = new AbortController();
    next ??= Database.open(scratch, bounds);
    const database = await next;
    const sql = request.type === "run" ? request.query.sql : request.sql;
    if (parsed?.sql !== sql) parsed = { sql, statement: await parseStatement(sql, database) };
    const { statement } = parsed;
    if (request.type === "list_names")
      return void send({ type: "done", value: [...new Set(statement.mentions.flatMap(({ names }) => names))] });

    let [step, shown]: [string | undefined, string] = [undefined, ""];
    const timer = setInterval(() => {
      const { percentage } = database.connection.progress;
      const text = step ?? (percentage >= 0 ? `Running: ${Math.floor(percentage)}%` : "Running");
      if (text !== shown) send({ type: "progress", text });
      shown = text;
    }, PROGRESS_MS);
    const { signal } = stop;
    const interrupt = (): void => database.connection.interrupt();
    signal.addEventListener("abort", interrupt);
    const report = (text?: string): void => {
      signal.throwIfAborted();
      step = text;
    };
    const reply = await execute({ ...request, statement, database, bounds, report, signal }).then(
      (value): Reply => ({ type: "done", value }),
      failure,
    );
    clearInterval(timer);
    signal.removeEventListener("abort", interrupt);
    stop.abort();
    stop = new AbortController();
    send(reply);
    // Closing blocks this process, and opening takes the cores, just as the reply is on its way.
    next = Bun.sleep(REST_MS).then(() => {
      database.close();
      return Database.open(scratch, bounds);
    });
  }

  process.on("message", (request: Request) => {
    if (request.type === "interrupt") stop.abort();
    else answer(request).catch((error) => send(failure(error)));
  });
  for (const event of ["disconnect", "SIGTERM"]) {
    process.on(event, () => {
      rmSync(scratch, { recursive: true, force: true });
      // An ordinary exit would wait for a query's threads.
      process.kill(process.pid, "SIGKILL");
    });
  }
  return new Promise(() => {});
}

const failure = (error: unknown): Reply => ({ type: "failed", message: messageOf(error) });
