import type { Preview } from "../protocol/artifacts.ts";
import { cutLine } from "../tools/results.ts";
import type { Answer } from "./messages.ts";

export const PREVIEW_ROWS = 10;
const PREVIEW_COLUMNS = 30;
export const LONGEST_CELL = 300;
/** It goes into the log. */
export const LARGEST_PICTURE_BYTES = 300_000;

export const previewOf = ({ columns, rows, rowCount }: Omit<Answer, "rowCount"> & { rowCount?: number }): Preview => ({
  kind: "table",
  columns: columns.slice(0, PREVIEW_COLUMNS).map(({ name, kind }) => ({ name, isNumeric: kind === "number" })),
  rows: rows
    .slice(0, PREVIEW_ROWS)
    .map((row) => row.slice(0, PREVIEW_COLUMNS).map((value) => value && cutLine(value, LONGEST_CELL))),
  rowCount,
});
