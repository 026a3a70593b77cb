/** What the first and last rows of a large CSV file lead one to expect of the rest. */
import type { Setting } from "./column-plans.ts";
import type { Layout } from "./layout.ts";
import { quoted, type Remark, type Row } from "./table.ts";
import { type Findings, type PlacedPlan, surveyTable } from "./tidy.ts";
import { isValue, readNumber } from "./values.ts";

export interface Expectation {
  columns: PlacedPlan[];
  remarks: Remark[];
}

/** Resolves with nothing unless both ends are clean. */
export async function judgeEnds(
  head: Row[],
  tail: Row[],
  layout: Layout,
  setting: Setting,
): Promise<Expectation | undefined> {
  const survey = (...batches: Row[][]): Promise<Findings> =>
    surveyTable(() => batches, layout, { ...setting, isSample: true });
  // The lines of the tail are not known, so nothing that is said may come from there.
  const lastLine = head.at(-1)?.line ?? 0;
  const below = tail.map((row) => ({ ...row, line: row.line + lastLine }));
  const found = await survey(head, below).catch(() => undefined);
  if (!found || found.rowNotes.length > 0 || tail.length === 0) return undefined;

  const { columns } = found;
  const data = [...head.filter(({ line }) => line > layout.lastLine), ...tail].filter(({ cells }) =>
    cells.some(Boolean),
  );
  if (mayEndInTotal(data, tail.length)) return undefined;
  const remarks = [...layout.notes.map((text) => ({ text })), ...columns.flatMap(conversionsOf)].map((remark) => ({
    ...remark,
    text: `${setting.name}: ${remark.text}`,
  }));
  const odd = columns.some(isOdd) ? (await survey(head)).columns.filter(isOdd) : [];
  return { columns, remarks: [...remarks, ...odd.flatMap((column) => column.remarks)] };
}

function conversionsOf({ name: column, spelling, convert, gap, isEmpty }: PlacedPlan): Remark[] {
  const remarks: Remark[] = gap && !isEmpty ? [{ column, text: `column ${column} has NULL for ${quoted(gap)}.` }] : [];
  if (!spelling) return remarks;
  const text = `column ${column} is converted: ${convert(spelling.example)} was ${quoted(spelling.example)}.`;
  return [...remarks, { column, text, isRoutine: true }];
}

/** A last row of bare numbers is a total if it adds up, which only the whole file can tell. */
function mayEndInTotal(rows: Row[], tailLength: number): boolean {
  const [last = [], head] = [rows.at(-1)?.cells, rows.slice(0, Math.max(1, rows.length - tailLength))];
  const isLabel = (position: number): boolean =>
    head.every(({ cells }) => cells[position] && !readNumber(cells[position]));
  return last.every((cell) => !cell || isValue(cell)) && last.some((cell, position) => !cell && isLabel(position));
}

/** Such as labels that look alike. A column that is not plain is told of by the careful way. */
const isOdd = ({ isPlain, remarks }: PlacedPlan): boolean => isPlain && remarks.length > 0;
