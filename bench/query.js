import { appendFileSync, utimesSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import { ask, query } from "../test/data/support.js";
import { createWorld } from "../test/support/world.js";
import { quantile } from "./timing.js";

const ROWS = 10_000_000;
const UNTIDY_ROWS = 1_000_000;
const RUNS = 31;
const FEW_RUNS = 7;
const SETTLE_MS = 150;
const SALES = `
  select i id, 'region ' || hash(i) % 50 region, (hash(i + 1) % 100)::int units, (hash(i + 2) % 100000) / 100 price,
    date '2020-01-01' + (i % 2000)::int sold_on
  from range(${ROWS}) numbers(i)`;

const CASES = {
  Parquet: { format: "parquet" },
  "Parquet, a million groups": { format: "parquet", key: "id % 1000000", groups: 1_000_000 },
  CSV: { format: "csv" },
  "CSV, just changed": { format: "csv", isChanged: true },
};

/** Each changes the columns, and takes more checking than the plain file. */
const HARDER_FILES = {
  "NA among the numbers": { columns: "* replace (nullif(units, 7) as units)", options: "nullstr = 'NA'" },
  "A hash that doubles each row": { columns: "*, md5(id::varchar) hash" },
  "Line breaks in values": { columns: "*, concat_ws(chr(10), 'a', 'b', 'c') note" },
  "Greek labels": { columns: "* replace (replace(region, 'region', 'περιοχή') as region)" },
  "A space after each label": { columns: "* replace (region || ' ' as region)" },
};

/** In an instance of its own that is already open, as Tiller's is, so that neither has the file cached. */
async function timeDirectly(sql) {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const began = performance.now();
  await connection.run(sql);
  const time = performance.now() - began;
  connection.closeSync();
  instance.closeSync();
  return time;
}

function durationsOfCalls(events) {
  const [starts, ends] = ["call_started", "call_ended"].map((type) => events.filter((event) => event.type === type));
  return ends.map(({ at }, index) => at - starts[index].at);
}

/** The two take turns. A call is from its start to its result. A step is from the model's reply to its next request. */
async function measure(path, { key = "region", groups = 50, isChanged, options, runs = RUNS }) {
  const sqlOver = (table) => `select ${key}, count(*), sum(units), avg(price) from ${table} group by 1 order by 1`;
  const sql = sqlOver(`'${path}'`);
  const [direct, tiller] = [[], []];
  let repliedAt;
  async function script() {
    if (repliedAt) tiller.push(performance.now() - repliedAt);
    if (tiller.length > runs) return "Done.";
    // The engine gets ready for its next query meanwhile, which must not slow the other side.
    await Bun.sleep(SETTLE_MS);
    direct.push(await timeDirectly(options ? sqlOver(`read_csv('${path}', ${options})`) : sql));
    if (isChanged) utimesSync(path, new Date(), new Date());
    repliedAt = performance.now();
    // A statement is not parsed again if it is the same as the last.
    return query(`${sql} -- ${direct.length}`);
  }
  const { results, events } = await (await createWorld({ script })).prompt();
  if (!results.every(({ summary }) => summary === `${groups} rows`)) throw new Error(JSON.stringify(results[0]));
  const calls = durationsOfCalls(events);
  const median = (times) => quantile(times.slice(1), 0.5);
  // Turn by turn, since a machine's speed drifts.
  const ratioOf = (times) => Math.round(median(times.map((time, index) => (100 * time) / direct[index]))) / 100;
  return {
    "DuckDB, ms": median(direct),
    "call, ms": median(calls),
    "call's ratio": ratioOf(calls),
    "step, ms": median(tiller),
    "step's ratio": ratioOf(tiller),
    "first query, with the engine's start, ms": quantile([tiller[0]], 0),
  };
}

async function measureUntidy(path) {
  await timeDirectly(`copy (${SALES} limit ${UNTIDY_ROWS}) to '${path}'`);
  appendFileSync(path, "Total,,1,1.5,\n");
  const { events, results } = await ask([`select region, sum(units) from '${path}' group by 1`]);
  if (results[0].summary !== "50 rows") throw new Error(JSON.stringify(results[0]));
  return { "call, ms": durationsOfCalls(events)[0] };
}

export async function queries() {
  const world = await createWorld();
  for (const format of ["parquet", "csv"]) await timeDirectly(`copy (${SALES}) to '${world.path(`sales.${format}`)}'`);
  const rows = {};
  for (const [name, { format, ...more }] of Object.entries(CASES))
    rows[name] = await measure(world.path(`sales.${format}`), more);
  return { ...rows, "CSV, a million rows copied clean": await measureUntidy(world.path("untidy.csv")) };
}

export async function harderCsv() {
  const path = (await createWorld()).path("sales.csv");
  const rows = {};
  for (const [name, { columns, options }] of Object.entries(HARDER_FILES)) {
    await timeDirectly(
      `copy (select ${columns} from (${SALES})) to '${path}' (header, ${options?.replace("=", "") ?? "format csv"})`,
    );
    const ratioIf = async (isChanged) => (await measure(path, { isChanged, options, runs: FEW_RUNS }))["step's ratio"];
    rows[name] = { "step's ratio, just changed": await ratioIf(true), "step's ratio": await ratioIf(false) };
  }
  return rows;
}
