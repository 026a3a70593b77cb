/**
 * The quick way to read a large file whose two ends are clean: DuckDB reads it in place, while a scan checks that the rest
 * is as the ends led one to expect. If it is not, the query runs again, with what the scan found or the careful way.
 */
import { messageOf } from "../../protocol/describe.ts";
import { asPattern, identifier, literal } from "../sql.ts";
import { type CheckedColumn, checkedValue, isReadTyped } from "./checked-values.ts";
import type { Setting } from "./column-plans.ts";
import type { Expectation } from "./csv-ends.ts";
import type { Blemish } from "./csv-judge.ts";
import { findBlemishes, type Scan } from "./csv-scan.ts";
import type { Layout } from "./layout.ts";
import type { Remark, Table, Workshop } from "./table.ts";
import type { PlacedPlan } from "./tidy.ts";
import { searchForTotals } from "./totals.ts";
import { formOf } from "./value-forms.ts";

const UNTIDY = "tiller: untidy";
const ANY_BLEMISH: Blemish[] = ["misfit", "edges", "accents"];

export const isUntidy = (error: unknown): boolean =>
  new RegExp(`${UNTIDY}|CSV Error|CSV Parser|Invalid unicode`).test(messageOf(error));

/** The query took a file for cleaner than it is. */
export class WrongGuess extends Error {}

export interface Dialect {
  delimiter: string;
  escape: string;
}

export interface Csv {
  path: string;
  dialect: Dialect;
  layout: Layout;
  /** The lines above the data, as they are written. */
  heading: string;
  setting: Setting;
}

/** Resolves with nothing if the file must go the careful way, as when only all its values can settle a named column's type. */
export async function quickTable(csv: Csv, expected: Expectation, workshop: Workshop): Promise<Table | undefined> {
  const named = expected.columns.filter((column) => isNamed(column, workshop));
  if (named.some((column) => !column.isPlain && !formOf(column))) return undefined;
  const scan = scanOf(csv, expected);
  const isGuess = workshop.mayGuess && !findBlemishes.knows(scan);
  const trusted = workshop.hasStar ? expected.columns : named;
  if (!isGuess) workshop.report(`Checking ${csv.setting.name}`);
  const found = isGuess ? guess(scan, trusted) : await findBlemishes(scan, workshop.signal);
  if (!found) return undefined;
  const columns = expected.columns.map((column) => ({ ...column, blemishes: found[column.position] as Set<Blemish> }));
  const misfits = columns.filter(({ blemishes }) => blemishes.has("misfit"));
  if (misfits.some((column) => isNamed(column, workshop))) return undefined;

  addCheck(workshop, async () => {
    const [notes] = await Promise.all([checkForTotals(csv, workshop), isGuess && checkGuess(scan, trusted, workshop)]);
    return notes;
  });
  const fail = `error(${literal(`${UNTIDY} ${csv.path}`)})`;
  const select = `select ${columns.map((each) => `${checkedValue(each, fail)} as ${identifier(each.name)}`)} from ${reader(csv, columns)}`;
  for (const { name } of named.filter(({ type }) => /^(DATE|TIMESTAMP)/.test(type)))
    workshop.probes.push(`select max(${identifier(name)}) from (${select})`);
  const doubts = misfits.map((column) => doubtOver(column, csv.setting));
  return { select, columns: expected.columns, remarks: [...expected.remarks, ...doubts] };
}

const isNamed = ({ name }: PlacedPlan, { namedColumns }: Workshop): boolean => namedColumns.has(name.toLowerCase());

function scanOf({ path, dialect, layout }: Csv, { columns }: Expectation): Scan {
  const forms = new Map(columns.map((column) => [column.position, formOf(column)]));
  return { path, dialect, skip: layout.lastLine, forms: layout.labels.map((_, position) => forms.get(position)) };
}

/** The checks of a column that the query does not use cost nothing, so nothing is staked on it. */
function guess({ forms }: Scan, trusted: PlacedPlan[]): Set<Blemish>[] {
  const positions = new Set(trusted.map(({ position }) => position));
  return forms.map((_, position) => new Set(positions.has(position) ? [] : ANY_BLEMISH));
}

async function checkGuess(scan: Scan, trusted: PlacedPlan[], { signal }: Workshop): Promise<void> {
  const found = await findBlemishes(scan, signal);
  if (!found || trusted.some(({ position }) => found[position]?.size)) throw new WrongGuess();
}

async function checkForTotals(
  { path, dialect, layout, heading, setting }: Csv,
  { signal }: Workshop,
): Promise<string[]> {
  if (setting.choices.rows === "all") return [];
  const notes = await searchForTotals({ path, delimiter: dialect.delimiter, layout, heading }, signal);
  if (!notes) throw new Error(`${UNTIDY} ${path}`);
  return notes.map((note) => `${setting.name}: ${note}`);
}

/** One file at a time, since a pattern may match thousands. */
function addCheck({ checks, signal }: Workshop, run: () => Promise<string[]>): void {
  const check = Promise.resolve(checks.at(-1)).then(() => {
    signal.throwIfAborted();
    return run();
  });
  // Nobody waits for it if another file cannot be opened.
  check.catch(() => {});
  checks.push(check);
}

const doubtOver = ({ name, type }: PlacedPlan, setting: Setting): Remark => ({
  column: name,
  text: `${setting.name}: column ${name} is ${type} at the file's ends, but not all through. A query that names it settles its type.`,
});

function reader({ path, dialect, layout }: Csv, columns: CheckedColumn[]): string {
  const types = new Map(columns.filter(isReadTyped).map(({ position, type }) => [position, type]));
  const cells = layout.labels.map((_, position) => `c${position}: ${literal(types.get(position) ?? "VARCHAR")}`);
  return `read_csv(${literal(asPattern(path))}, columns = {${cells}}, auto_detect = false, header = false,
    skip = ${layout.lastLine}, delim = ${literal(dialect.delimiter)}, quote = '"', escape = ${literal(dialect.escape)},
    strict_mode = true, hive_partitioning = false)`;
}
