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
import type { Dialect } from "./csv-rows.ts";
import { type Scan, scanCsv, type Verdict } from "./csv-scan.ts";
import type { Layout } from "./layout.ts";
import type { Remark, Table, Workshop } from "./table.ts";
import type { PlacedPlan } from "./tidy.ts";
import { searchForTotals } from "./totals.ts";
import { formOf } from "./value-forms.ts";

const UNTIDY = "tiller: untidy";
const ANY_BLEMISH: Blemish[] = ["misfit", "edges", "accents"];

/** DuckDB's threads guess where a row starts, and may fail on a sound file with line breaks in its values. */
export const isMisparsed = (error: unknown): boolean => /CSV Error|CSV Parser|CSV Reader/.test(messageOf(error));

export const isUntidy = (error: unknown): boolean =>
  isMisparsed(error) || new RegExp(`${UNTIDY}|Invalid unicode`).test(messageOf(error));

/** The query took a file for cleaner than it is. */
export class WrongGuess extends Error {}

export interface Csv {
  path: string;
  dialect: Dialect;
  layout: Layout;
  /** The lines above the data, as they are written. */
  heading: string;
  setting: Setting;
}

/** What a query needs of a file's columns, by position. */
interface Stakes {
  used: number[];
  /** A misfit in one of them could change the answer. One may be a column that is left out for being empty. */
  decisive: number[];
}

/** Resolves with nothing if the file must go the careful way, as when only all its values can settle a named column's type. */
export async function quickTable(csv: Csv, expected: Expectation, workshop: Workshop): Promise<Table | undefined> {
  const named = expected.columns.filter((column) => isNamed(column, workshop));
  if (named.some((column) => !column.isPlain && !formOf(column))) return undefined;
  const scan = scanOf(csv, expected);
  const stakes = stakesOf(csv, expected, named, workshop);
  let verdict: Verdict | undefined;
  if (!workshop.mayGuess || scanCsv.knows(scan)) {
    workshop.report(`Checking ${csv.setting.name}`);
    verdict = await scanCsv(scan, workshop.signal);
    if (!verdict || hasMisfit(verdict, stakes)) return undefined;
  }
  const found = verdict?.blemishes ?? guess(scan, stakes);
  const columns = expected.columns.map((column) => ({ ...column, blemishes: found[column.position] as Set<Blemish> }));

  addCheck(workshop, async () => {
    const { mayHaveTotal } = verdict ?? (await confirmGuess(scan, stakes, workshop));
    return mayHaveTotal || headerFits(csv, scan) ? checkForTotals(csv, workshop) : [];
  });
  const fail = `error(${literal(`${UNTIDY} ${csv.path}`)})`;
  const select = `select ${columns.map((each) => `${checkedValue(each, fail)} as ${identifier(each.name)}`)} from ${reader(csv, columns, workshop)}`;
  for (const { name } of named.filter(({ type }) => /^(DATE|TIMESTAMP)/.test(type)))
    workshop.probes.push(`select max(${identifier(name)}) from (${select})`);
  const misfits = columns.filter(({ blemishes, isEmpty }) => blemishes.has("misfit") && !isEmpty);
  const doubts = misfits.map((column) => doubtOver(column, csv.setting));
  return { select, columns: expected.columns, remarks: [...expected.remarks, ...doubts] };
}

const isNamed = ({ name }: PlacedPlan, { namedColumns }: Workshop): boolean => namedColumns.has(name.toLowerCase());

function scanOf({ path, dialect, layout, setting }: Csv, { columns }: Expectation): Scan {
  const placed = new Map(columns.map((column) => [column.position, column]));
  const forms = layout.labels.map((_, position) => {
    const column = placed.get(position);
    return column && !column.isEmpty ? formOf(column) : { pattern: "", gap: column?.gap };
  });
  const dropsEmptyLines = forms.length > 1 && setting.choices.rows !== "all";
  return { path, dialect, skip: layout.lastLine, forms, dropsEmptyLines };
}

function stakesOf({ layout }: Csv, { columns }: Expectation, named: PlacedPlan[], { hasStar }: Workshop): Stakes {
  const used = hasStar ? columns : named;
  // Whether 1.250 has a decimal point may rest on the other columns.
  const mayIgnore = used.some(({ reading }) => reading?.isGuess) ? [] : columns.filter((each) => !named.includes(each));
  const ignored = new Set(mayIgnore.map(({ position }) => position));
  return {
    used: used.map(({ position }) => position),
    decisive: [...layout.labels.keys()].filter((position) => !ignored.has(position)),
  };
}

const hasMisfit = ({ blemishes }: Verdict, { decisive }: Stakes): boolean =>
  decisive.some((position) => blemishes[position]?.has("misfit"));

/** The checks of a column that the query does not use cost nothing, so it is not taken for clean. */
const guess = ({ forms }: Scan, { used }: Stakes): Set<Blemish>[] =>
  forms.map((_, position) => new Set(used.includes(position) ? [] : ANY_BLEMISH));

async function confirmGuess(scan: Scan, stakes: Stakes, { signal }: Workshop): Promise<Verdict> {
  const verdict = await scanCsv(scan, signal);
  if (!verdict || hasMisfit(verdict, stakes) || stakes.used.some((position) => verdict.blemishes[position]?.size))
    throw new WrongGuess();
  return verdict;
}

/** Otherwise a repeat of it is a misfit, which a scan takes for a sign of totals. */
const headerFits = ({ layout }: Csv, { forms }: Scan): boolean =>
  layout.labels.every((label, position) => {
    const form = forms[position];
    return !form || label === form.gap || new RegExp(`^(${form.pattern}|)$`).test(label);
  });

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

function reader({ path, dialect, layout }: Csv, columns: CheckedColumn[], { isParallel }: Workshop): string {
  const types = new Map(columns.filter(isReadTyped).map(({ position, type }) => [position, type]));
  const cells = layout.labels.map((_, position) => `c${position}: ${literal(types.get(position) ?? "VARCHAR")}`);
  return `read_csv(${literal(asPattern(path))}, columns = {${cells}}, auto_detect = false, header = false,
    skip = ${layout.lastLine}, delim = ${literal(dialect.delimiter)}, quote = '"', escape = ${literal(dialect.escape)},
    strict_mode = true, parallel = ${isParallel}, hive_partitioning = false)`;
}
