import { rm } from "node:fs/promises";
import { basename, extname } from "node:path";
import * as z from "zod";
import { type Action, type Tool, type ToolContext, ToolError } from "../core/tool.ts";
import { counted } from "../protocol/describe.ts";
import type { ToolResult } from "../protocol/events.ts";
import { keepArtifact, locateDestination, newArtifactPath } from "../tools/artifacts.ts";
import { bodyBytes, cutLine, Page, textResult, withNotes } from "../tools/results.ts";
import type { Engine } from "./engine.ts";
import { type Answer, type Destination, SAVED_FORMATS } from "./messages.ts";
import { LONGEST_CELL, previewOf } from "./preview.ts";
import { runQuery } from "./run-query.ts";
import { literal } from "./sql.ts";

const MOST_ROWS = 100;
const SAMPLE_ROWS = 5;

const description = `Run one DuckDB SELECT over local files: select region, sum(total) from 'sales.csv' group by 1. \
Reads CSV, TSV, JSON, JSONL (also gzipped), Parquet, XLSX ('book.xlsx#Sheet'), a glob, or a folder of parts. Name the \
file plainly: separators, titles, totals rows, decimal commas and dates are worked out, and noted. You get the first \
${MOST_ROWS} rows and the row count.`;

const parameters = z.strictObject({
  sql: z.string().min(1).optional(),
  profile: z.string().min(1).optional().describe("In place of sql: a file whose columns and sheets to describe"),
  save_as: z
    .string()
    .min(1)
    .optional()
    .describe(`Save the whole result to this new file: ${SAVED_FORMATS.join(", ")}`),
  save: z.boolean().optional().describe("Save the whole result as CSV, outside the project"),
  title: z.string().max(200).optional().describe("Of the saved result"),
});
type Arguments = z.infer<typeof parameters>;

export const queryTool = (engine: Engine): Tool<Arguments> => ({
  name: "query",
  description,
  parameters,
  // It can save a file, which a later call in the same reply may read.
  readsOnly: false,
  async prepare({ sql, profile, ...saving }, context) {
    if (sql && !profile) {
      const format = formatToSave(saving, context);
      return actionOf(() => answer(engine, sql, { ...saving, format }, context), context);
    }
    if (sql || !profile) throw new ToolError("Give either sql or profile.");
    if (saving.save || saving.save_as) throw new ToolError("Only the result of sql can be saved.");
    return actionOf(() => describe(engine, profile, context), context);
  },
});

/** Each file is authorized once the query has been parsed. */
const actionOf = (work: () => Promise<ToolResult>, { signal }: ToolContext): Action => ({
  access: { kind: "none" },
  run: () =>
    work().catch((error) =>
      signal.aborted ? textResult("The query was cancelled.", "cancelled", "interrupted") : Promise.reject(error),
    ),
});

function formatToSave({ save, save_as }: Arguments, context: ToolContext): Destination["format"] | undefined {
  if (!save_as) return save ? "csv" : undefined;
  const format = SAVED_FORMATS.find((each) => `.${each}` === extname(save_as).toLowerCase());
  if (!format) throw new ToolError(`save_as must end in one of .${SAVED_FORMATS.join(", .")}.`);
  locateDestination(save_as, context);
  return format;
}

async function answer(
  engine: Engine,
  sql: string,
  { format, save_as, title = basename(save_as ?? "Result") }: Arguments & Partial<Destination>,
  context: ToolContext,
): Promise<ToolResult> {
  const save = format && { format, path: newArtifactPath(context, title, format) };
  const found = await runQuery(engine, { sql, mostRows: MOST_ROWS, save }, context).catch(async (error) => {
    if (save) await rm(save.path, { force: true });
    throw error;
  });
  const preview = previewOf(found);
  const saved = save && (await keepArtifact({ path: save.path, type: "table", title, preview }, save_as, context));
  const { text, shown } = tableOf(found, bodyBytes(context) - Buffer.byteLength(found.notes.join()));
  const count = counted(found.rowCount, "row");
  const extent = shown < found.rowCount ? `${count}, of which these are the first ${shown}.` : `${count}.`;
  const notes = [saved ? `${extent} All are saved in ${saved}` : extent, ...found.notes];
  return { ...textResult(withNotes(text, notes), count), ...forUser(found), preview: saved ? undefined : preview };
}

async function describe(engine: Engine, path: string, context: ToolContext): Promise<ToolResult> {
  const query = { sql: `from ${literal(path)}`, mostRows: SAMPLE_ROWS, isProfile: true };
  const found = await runQuery(engine, query, context);
  const profile = found.profile as Answer;
  const size = `${counted(found.rowCount, "row")}, ${counted(found.columns.length, "column")}`;
  const columns = tableOf(profile, bodyBytes(context) / 2);
  const sample = tableOf(found, bodyBytes(context) / 4);
  const cut = columns.shown < profile.rowCount ? [`Only the first ${columns.shown} columns are described.`] : [];
  const text = withNotes(`${size}\n\n${columns.text}\n\nFirst rows:\n${sample.text}`, [...cut, ...found.notes]);
  return { ...textResult(text, size), ...forUser(found), preview: previewOf(profile) };
}

/** The user too must learn what was left out of a file. */
const forUser = ({ notes }: Answer): Pick<ToolResult, "shown"> => ({ shown: notes.join("\n") || undefined });

function cellOf(value: string | null): string {
  if (value === null) return "NULL";
  const text = cutLine(value, LONGEST_CELL);
  return /^$|^NULL$|^["\s]|\s$|[|\p{Cc}]/u.test(text) ? JSON.stringify(text) : text;
}

function tableOf({ columns, rows }: Answer, maxBytes: number): { text: string; shown: number } {
  const page = new Page(Infinity, Math.max(maxBytes, LONGEST_CELL));
  [columns.map(({ name }) => name), ...rows].every((row) => page.add(row.map(cellOf).join(" | ")));
  return { text: page.text, shown: page.lines.length - 1 };
}
