import { writeFile } from "node:fs/promises";
import { extname } from "node:path";
import * as z from "zod";
import { type Tool, type ToolContext, ToolError } from "../../core/tool.ts";
import type { Preview } from "../../protocol/artifacts.ts";
import { counted } from "../../protocol/describe.ts";
import { keepArtifact, locateDestination, newArtifactPath } from "../../tools/artifacts.ts";
import { Tail } from "../../tools/process/output.ts";
import { finish, start } from "../../tools/process/runner.ts";
import { selfCommand } from "../../tools/process/self.ts";
import { textResult, withNotes } from "../../tools/results.ts";
import type { Engine } from "../engine.ts";
import { LARGEST_PICTURE_BYTES } from "../preview.ts";
import { runQuery } from "../run-query.ts";
import type { Drawing } from "./draw.ts";
import { CHART_TYPES, type ChartPlan, MOST_POINTS, planChart } from "./plan.ts";

const TIMEOUT_MS = 60_000;
const COMPLAINT_BYTES = 1000;
const PREVIEW_POINTS = 30;

const description = `Draw a query's result as a chart, which the user is shown. Group and order in SQL: each row is one bar or \
point, and there can be ${MOST_POINTS}.`;

const parameters = z.strictObject({
  sql: z.string().min(1).describe("As for the query tool"),
  type: z.enum(CHART_TYPES),
  title: z.string().min(1).max(200),
  x: z.string().optional().describe("A column, the first unless given"),
  y: z.string().optional().describe("A numeric column, if there are several"),
  series: z.string().optional().describe("A column whose values each get a colour"),
  save_as: z.string().optional().describe("A new .svg or .png file in the project. Without it, an SVG is kept outside"),
});

export const chartTool = (engine: Engine): Tool<z.infer<typeof parameters>> => ({
  name: "chart",
  description,
  parameters,
  readsOnly: false,
  async prepare({ sql, save_as, ...request }, context) {
    const format = save_as ? extname(save_as).slice(1).toLowerCase() : "svg";
    if (format !== "svg" && format !== "png") throw new ToolError("save_as must end in .svg or .png.");
    if (save_as) locateDestination(save_as, context);
    return {
      access: { kind: "none" },
      async run() {
        const answer = await runQuery(engine, { sql, mostRows: MOST_POINTS }, context);
        const { plan, notes } = planChart(request, answer);
        const { svg, png } = await draw(plan, context);
        const content = format === "svg" ? svg : png && Buffer.from(png, "base64");
        if (!content) throw new ToolError("The chart has letters that Tiller cannot draw into a PNG. Save it as SVG.");
        const made = {
          path: newArtifactPath(context, plan.title, format),
          type: "chart",
          title: plan.title,
          preview: previewOf(plan, png),
        } as const;
        await writeFile(made.path, content, { mode: 0o600 });
        const path = await keepArtifact(made, save_as || undefined, context);
        const [remarks, points] = [[...notes, ...answer.notes], counted(plan.points.length, "row")];
        const text = withNotes(`Drew ${points}. The user is shown the chart, which is saved in ${path}`, remarks);
        return { ...textResult(text, points), shown: remarks.join("\n") || undefined };
      },
    };
  },
});

async function draw(plan: ChartPlan, { signal }: ToolContext): Promise<Drawing> {
  const [chunks, complaint] = [[] as Uint8Array[], new Tail(COMPLAINT_BYTES)];
  const child = start({
    argv: selfCommand("__chart"),
    cwd: "/",
    env: { TZ: "UTC" },
    input: JSON.stringify(plan),
  });
  const { ending } = await finish(child, {
    timeoutMs: TIMEOUT_MS,
    signal,
    onStdout: (bytes) => chunks.push(bytes),
    onStderr: (bytes) => complaint.add(bytes),
  });
  signal.throwIfAborted();
  if (ending.kind === "exited" && ending.code === 0) return JSON.parse(Buffer.concat(chunks).toString());
  throw new ToolError(
    `The chart could not be drawn: ${ending.kind === "timedOut" ? "it took too long" : complaint.bytes}`,
  );
}

/** Bars say something only of values by name or by time. */
function previewOf({ type, scale, points }: ChartPlan, png?: string): Preview {
  const bars = type === "scatter" || type === "histogram" ? [] : points;
  const labelOf = (x: string | number): string =>
    scale === "times" ? new Date(x).toISOString().replace(/(T00:00:00)?\.\d+Z$/, "") : String(x);
  return {
    kind: "chart",
    points: bars
      .slice(0, PREVIEW_POINTS)
      .map(({ x, y = 0, series }) => ({ label: [labelOf(x), series].filter(Boolean).join(" · "), value: y })),
    pointCount: bars.length,
    picture:
      png && Buffer.byteLength(png, "base64") <= LARGEST_PICTURE_BYTES
        ? { type: "image", mediaType: "image/png", data: png }
        : undefined,
  };
}
