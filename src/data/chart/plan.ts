/** What a chart is to show, worked out from a query's result. Nothing in it is left out or added up without a word. */
import { ToolError } from "../../core/tool.ts";
import { counted } from "../../protocol/describe.ts";
import type { Answer } from "../messages.ts";
import { orderOfLabels } from "./order.ts";

export const CHART_TYPES = ["bar", "line", "area", "scatter", "histogram"] as const;
export const MOST_POINTS = 10_000;
const MOST_BARS = 100;
const MOST_SERIES = 20;
const LONGEST_LABEL = 200;

export interface Point {
  x: string | number;
  /** A histogram has none. */
  y?: number;
  series?: string;
}

export interface ChartPlan {
  type: (typeof CHART_TYPES)[number];
  title: string;
  /** The names of the columns. */
  names: { x: string; y?: string; series?: string };
  scale: "labels" | "numbers" | "times";
  points: Point[];
  /** In their order on the axis, if the scale is of labels. */
  labels?: string[];
}

export interface ChartRequest extends Pick<ChartPlan, "type" | "title"> {
  x?: string;
  y?: string;
  series?: string;
}

/** A picture's text is XML, which has no place for control codes. */
const asLabel = (text: string): string =>
  text
    .slice(0, LONGEST_LABEL)
    .toWellFormed()
    .replace(/[\p{Cc}\ufffe\uffff]/gu, " ");

export function planChart(
  request: ChartRequest,
  { columns, rows, rowCount }: Answer,
): { plan: ChartPlan; notes: string[] } {
  const { type } = request;
  if (rowCount === 0) throw new ToolError("The query gives no rows, so there is nothing to draw.");
  if (rowCount > rows.length)
    throw new ToolError(
      `The query gives ${rowCount} rows, and a chart takes ${MOST_POINTS}. Group, bin or sample them in SQL.`,
    );
  const named = (name: string | undefined): number | undefined => {
    const index = columns.findIndex((column) => column.name.toLowerCase() === name?.toLowerCase());
    if (name && index < 0)
      throw new ToolError(
        `The result has no column "${name}". It has: ${columns.map((each) => each.name).join(", ")}.`,
      );
    return name ? index : undefined;
  };
  const [x, series] = [named(request.x) ?? 0, named(request.series)];
  const numeric = columns.flatMap(({ kind }, index) =>
    kind === "number" && index !== x && index !== series ? index : [],
  );
  if (type !== "histogram" && !request.y && numeric.length !== 1)
    throw new ToolError(
      `The result has ${counted(numeric.length, "numeric column")} besides x. Give it one, or name one as y.`,
    );
  const y = type === "histogram" ? undefined : (named(request.y) ?? numeric[0]);
  const measure = columns[y ?? x];
  if (measure?.kind !== "number") throw new ToolError(`The column ${measure?.name} must hold numbers.`);

  const kind = columns[x]?.kind;
  const scale =
    type === "bar" || kind === "text" || kind === "other" ? "labels" : kind === "number" ? "numbers" : "times";
  const points = rows
    .map((row): Point => {
      const [across, up] = [row[x] ?? null, y === undefined ? undefined : Number(row[y] ?? Number.NaN)];
      return {
        x: placeOf(across, scale),
        y: up,
        series: series === undefined ? undefined : asLabel(row[series] ?? "null"),
      };
    })
    .filter((point) => [point.x, point.y].every((value) => typeof value !== "number" || Number.isFinite(value)));
  check(type, points);
  const nameOf = (index?: number): string | undefined =>
    index === undefined ? undefined : asLabel(columns[index]?.name ?? "");
  const names = { x: nameOf(x) ?? "", y: nameOf(y), series: nameOf(series) };
  const missing = rows.length - points.length;
  const notes = missing > 0 ? [`${counted(missing, "row is", "rows are")} not drawn, for want of a finite value.`] : [];
  const labels = scale === "labels" ? orderOfLabels(type, points) : undefined;
  return { plan: { type, title: asLabel(request.title), names, scale, points, labels }, notes };
}

function placeOf(value: string | null, scale: ChartPlan["scale"]): Point["x"] {
  if (scale === "labels") return asLabel(value ?? "null");
  if (value === null) return Number.NaN;
  // Drawn as it is written, whatever the machine's time zone.
  return scale === "numbers" ? Number(value) : Date.parse(value.replace(" ", "T").replace(/(T[\d:.]+).*$/, "$1Z"));
}

function check(type: ChartPlan["type"], points: Point[]): void {
  const distinct = (keyOf: (point: Point) => unknown): number => new Set(points.map(keyOf)).size;
  if (points.length === 0) throw new ToolError("No row has values that can be drawn.");
  if (distinct(({ series }) => series) > MOST_SERIES)
    throw new ToolError(`A chart takes ${MOST_SERIES} series at most. Keep the largest.`);
  if (type === "bar" && distinct(({ x }) => x) > MOST_BARS)
    throw new ToolError(`A bar chart takes ${MOST_BARS} values of x at most. Keep the largest, or draw a line.`);
  if (type !== "scatter" && type !== "histogram" && distinct(({ x, series }) => `${x}\0${series}`) < points.length)
    throw new ToolError(
      "Several rows have the same x. Group them in SQL, or name the column that tells them apart as series.",
    );
}
