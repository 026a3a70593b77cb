/** Finds where a table starts among the first rows of a file or a sheet, and what its columns are called. */
import type { Choices } from "./choices.ts";
import { filledCells, quoted, type Row } from "./table.ts";
import { isMissing, isUnit, isValue, readDate } from "./values.ts";

export const HEAD_ROWS = 200;
const LONGEST_UNIT = 12;

export interface Layout {
  /** One for each position, and empty where the header has none. */
  labels: string[];
  /** How many cells most rows have. */
  length: number;
  /** Data starts after this line. */
  lastLine: number;
  notes: string[];
}

/** The length that accounts for most cells. */
export function usualLength(rows: Row[]): number {
  const weights = new Map<number, number>();
  for (const { cells } of rows) weights.set(cells.length, (weights.get(cells.length) ?? 0) + cells.length);
  return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

/** `head` has no empty row, unless it is of one of Spark's parts. */
export function findLayout(head: Row[], choices: Choices, unit: string): Layout {
  const chosen = choices.header ?? (choices.isPart ? headerOfPart(head) : undefined);
  const length = usualLength(head);
  const start = chosen ? head.findIndex(({ line }) => line >= Number(chosen)) : tableStart(head, length);
  const [header, next] = [head[start], head[start + 1]];
  if (!header) throw new Error(head.length > 0 ? `It has no ${unit} ${chosen}.` : "It is empty.");
  const notes: string[] = [];
  if (start > 0 && !chosen) {
    const first = quoted(filledCells(head[0] as Row).join(" "));
    notes.push(
      `The table starts in ${unit} ${header.line}. What is above it, from ${first}, is left out. #header=N chooses another start.`,
    );
  }
  if (chosen ? Number(chosen) === 0 : isData(header, head.slice(start + 1))) {
    if (!chosen)
      notes.push(
        `It seems to have no header. If ${unit} ${header.line} is one, add #header=${header.line} to the name.`,
      );
    return { labels: Array(length).fill(""), length, lastLine: header.line - 1, notes };
  }
  const above = head[start - 1];
  const isGrouped =
    above?.line === header.line - 1 && above.cells.length === header.cells.length && filledCells(above).length > 1;
  const layout = { labels: isGrouped ? joined(above, header) : header.cells, length, lastLine: header.line, notes };
  if (chosen || !next) return layout;

  const role = roleUnderHeader(next, header, head.slice(start + 2));
  if (!role) return layout;
  const what = `${quoted(filledCells(next).join(" "))} in ${unit} ${next.line}`;
  notes.push(`${what} is taken for ${role}, not data. #header=${header.line} makes it data.`);
  return { ...layout, labels: role === "names" ? joined(header, next) : layout.labels, lastLine: next.line };
}

function tableStart(head: Row[], length: number): number {
  const width = Math.min(length, Math.max(...head.map((row) => filledCells(row).length)));
  const start = head.findIndex((row, index) => !isPreamble(row, head[index + 1], width, length));
  if (start >= 0 && !isData(head[start] as Row, head.slice(start + 1))) return start;
  // With no header under them, sparse rows may well be data.
  return Math.max(
    0,
    head.findIndex(({ cells }) => cells.length > 1 || length === 1 || isValue(cells[0] ?? "")),
  );
}

function isPreamble(row: Row, next: Row | undefined, width: number, length: number): boolean {
  const filled = filledCells(row);
  const [first = ""] = filled;
  const standsApart = next !== undefined && next.line > row.line + 1;
  if (filled.length <= 2 && /^(```|# )/.test(first) && !/^# of /.test(first)) return true;
  if (filled.length <= 2 && (first.endsWith(":") || (standsApart && width > 1 && filled.some(isValue)))) return true;
  if (filled.length >= width) return false;
  return filled.length * 2 <= width || row.cells.length < length || standsApart || filled.some(isValue);
}

function holdsValues(rows: Row[], position: number): boolean {
  const cells = rows.map(({ cells }) => cells[position] ?? "").filter((cell) => cell && !isMissing(cell));
  return cells.filter(isValue).length * 2 > cells.length;
}

const isPeriod = (text = ""): boolean => /^(19|20)\d\d$/.test(text) || Boolean(readDate(text));

const namesValues = (cells: string[], below: Row[]): boolean =>
  cells.some((cell, position) => cell !== "" && !isMissing(cell) && !isValue(cell) && holdsValues(below, position));

/** As #header would give it. Spark gives each column a name of its own, and a name seldom comes again among its column's values. */
function headerOfPart([row, ...below]: Row[]): string | undefined {
  if (!row) return undefined;
  const { cells } = row;
  const isNoName = (cell: string, position: number): boolean =>
    cell === "" || cells.indexOf(cell) < position || below.some((each) => each.cells[position] === cell);
  const isBare = isData(row, below) || (cells.some(isNoName) && !namesValues(cells, below));
  return isBare ? "0" : String(row.line);
}

function isData({ cells }: Row, below: Row[]): boolean {
  const values = [...cells.keys()].filter((position) => isValue(cells[position] ?? ""));
  if (values.length === 0 || namesValues(cells, below)) return false;
  // Years or months across the top.
  return !values.every((at) => isPeriod(cells[at]) && !below.some((row) => isPeriod(row.cells[at])));
}

function roleUnderHeader(row: Row, header: Row, below: Row[]): "units" | "names" | undefined {
  const filled = filledCells(row);
  const overValues = row.cells.filter((cell, position) => cell && holdsValues(below, position));
  if (filled.some(isValue) || overValues.every(isMissing)) return undefined;
  const names = row.cells.flatMap((cell, position) => (cell ? [header.cells[position] ?? ""] : []));
  if (overValues.length > 1 && (names.includes("") || new Set(names).size < names.length)) return "names";
  const fits = (cell: string, position: number): boolean =>
    !cell || isUnit(cell) || (cell.length <= LONGEST_UNIT && holdsValues(below, position));
  return row.cells.every(fits) && (overValues.length > 1 || overValues.some(isUnit)) ? "units" : undefined;
}

/** A group's name reaches to the next one, and is used where the name under it does not do alone. */
function joined(groups: Row, { cells }: Row): string[] {
  let group = "";
  return cells.map((name, position) => {
    group = groups.cells[position] || group;
    if (!name) return groups.cells[position] ?? "";
    return cells.indexOf(name) === cells.lastIndexOf(name) ? name : `${group} ${name}`.trim();
  });
}

export function columnNames(labels: string[]): string[] {
  const taken = new Set<string>();
  return labels.map((label, position) => {
    const stem = label.normalize().replace(/[\s\0]+/g, " ") || `column${position}`;
    let name = stem;
    for (let copy = 1; taken.has(name.toLowerCase()); copy++) name = `${stem}_${copy}`;
    taken.add(name.toLowerCase());
    return name;
  });
}
