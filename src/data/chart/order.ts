/** The order of the labels on an axis. A query orders each series, and a series may lack some labels. */
import { ToolError } from "../../core/tool.ts";
import type { ChartPlan, Point } from "./plan.ts";

/** It starts with a year, or has one number and maybe a year, or is a time of day. */
const SORTABLE = /^\D*(\d{4}\D.*|\d+(\D+\d{4})?\D*|\d\d?(:\d\d)+)$/;

const labelsIn = (points: Point[]): string[] => [...new Set(points.map(({ x }) => String(x)))];

export function orderOfLabels(type: ChartPlan["type"], points: Point[]): string[] {
  const labels = labelsIn(points);
  const isJoined = type === "line" || type === "area";
  const preferred = isJoined ? byNumbers(labels) : labels;
  const order = merged([...Map.groupBy(points, ({ series }) => series).values()].map(labelsIn), preferred);
  if (!order && isJoined)
    throw new ToolError("The series have their values of x in different orders. Order the query by x.");
  return order ?? labels;
}

/** Where no series tells which of two comes first, the digits of labels such as W9, 2026-01-31 or Q1 2026 do. */
function byNumbers(labels: string[]): string[] {
  const isAlike = new Set(labels.map((label) => label.replace(/\d+/g, "0"))).size === 1;
  if (!isAlike || !labels.every((label) => SORTABLE.test(label))) return labels;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const yearOf = (label: string): string => /(?<=\d\D+)\d{4}(?=\D*$)/.exec(label)?.[0] ?? "";
  return labels.toSorted((a, b) => compare(yearOf(a), yearOf(b)) || compare(a, b));
}

/** Keeps the order of every list, if that can be done. */
function merged(lists: string[][], preferred: string[]): string[] | undefined {
  const ranks = new Map(preferred.map((label, rank) => [label, rank]));
  const queues = lists.map((list) => new Set(list.map((label) => ranks.get(label) as number)));
  const order: string[] = [];
  while (order.length < preferred.length) {
    const heads = queues.map(([head = Infinity]) => head);
    const isFree = (rank: number): boolean => queues.every((queue, at) => heads[at] === rank || !queue.has(rank));
    const next = Math.min(...heads.filter(isFree));
    if (next === Infinity) return undefined;
    order.push(preferred[next] as string);
    for (const queue of queues) queue.delete(next);
  }
  return order;
}
