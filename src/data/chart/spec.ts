/** A chart in Vega-Lite. Names and values go in only as data and titles, so none can become a field's path or an expression. */
import type { TopLevelSpec } from "vega-lite";
import type { ChartPlan } from "./plan.ts";

export const FONT = "DejaVu Sans";
const SIZE = { width: 640, height: 360 };
const TYPES = { labels: "nominal", numbers: "quantitative", times: "temporal" } as const;
/** More labels than this, or longer ones, read better beside bars than under them. */
const UPRIGHT = { bars: 12, letters: 80 };
const MOST_MARKED_POINTS = 60;
const COLOURS_OF_SMALL_SCHEME = 10;
const DAY_MS = 86_400_000;
/** Each serves while its ticks are at least `stepMs` apart. Longer labels leave room for fewer. */
const TIME_FORMATS = [
  { format: "%Y-%m-%d", stepMs: DAY_MS, ticks: 6 },
  { format: "%Y-%m-%d %H:%M", stepMs: 60_000, ticks: 4 },
  { format: "%Y-%m-%d %H:%M:%S", stepMs: 1000, ticks: 3 },
];
const FINEST_FORMAT = { format: "%Y-%m-%d %H:%M:%S.%L", stepMs: 1, ticks: 3 };

/** All ticks have one format, and none is finer than the values are. */
function timeAxis(times: number[]): object {
  const span = Math.max(...times) - Math.min(...times);
  const { format, stepMs, ticks } =
    TIME_FORMATS.find(({ stepMs, ticks }) => span >= ticks * stepMs || times.every((time) => time % stepMs === 0)) ??
    FINEST_FORMAT;
  return { format, tickCount: Math.max(1, Math.min(ticks, span / stepMs)), labelFlush: false, labelSeparation: 8 };
}

export function specOf({ type, title, names, scale, points, labels: order }: ChartPlan): TopLevelSpec {
  const labels = order ?? [...new Set(points.map(({ x }) => String(x)))];
  const seriesCount = new Set(points.map(({ series }) => series)).size;
  const isSideways = type === "bar" && (labels.length > UPRIGHT.bars || labels.join("").length > UPRIGHT.letters);
  const across = {
    field: "x",
    type: TYPES[scale],
    title: names.x,
    ...(scale === "labels" && {
      sort: null,
      scale: { domain: labels },
      axis: { labelAngle: 0, labelOverlap: type !== "bar" },
    }),
    ...(scale === "times" && { axis: timeAxis(labels.map(Number)) }),
    ...(scale === "numbers" && { scale: { zero: false } }),
    // Years and ids take no thousands separator.
    ...(scale === "numbers" &&
      labels.every((label) => /^\d{4}$/.test(label)) && { axis: { format: "d", tickMinStep: 1 } }),
    ...(type === "histogram" && { bin: { maxbins: 30 } }),
  };
  const up =
    type === "histogram"
      ? { aggregate: "count", title: "count" }
      : { field: "y", type: "quantitative", title: names.y };
  const scheme = seriesCount > COLOURS_OF_SMALL_SCHEME ? "tableau20" : "tableau10";
  const series = names.series && {
    color: { field: "series", type: "nominal", title: names.series, sort: null, scale: { scheme } },
    ...(type === "bar" && { [isSideways ? "yOffset" : "xOffset"]: { field: "series", sort: null } }),
  };
  const marks = {
    bar: "bar",
    histogram: "bar",
    area: "area",
    line: { type: "line", point: labels.length <= MOST_MARKED_POINTS },
    scatter: { type: "circle", opacity: 0.6 },
  };
  return {
    title,
    ...SIZE,
    ...(isSideways && { height: { step: seriesCount > 1 ? 8 : 22 } }),
    padding: 16,
    data: { values: points },
    mark: marks[type],
    encoding: { ...(isSideways ? { y: across, x: up } : { x: across, y: up }), ...series },
    config: {
      font: `${FONT}, sans-serif`,
      aria: false,
      view: { stroke: null },
      title: { anchor: "start", fontSize: 15, offset: 14, limit: SIZE.width },
      axis: { labelFontSize: 11, titleFontSize: 12, titlePadding: 8, labelLimit: 400, gridColor: "#e8e8e8" },
    },
  } as TopLevelSpec;
}
