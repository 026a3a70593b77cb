import * as z from "zod";
import type { Tool } from "../core/tool.ts";
import { locate } from "./files/paths.ts";

const MAX_LINES = 2000;

const description = `Read a text file or an image (PNG, JPEG, GIF, WebP). Each line comes as "12│text": the number and \
the bar are not part of the file. Gives at most ${MAX_LINES} lines or 50 kB, and says how to read on.`;

const parameters = z.strictObject({
  file_path: z.string().min(1).describe("Absolute, or relative to the session's starting folder"),
  offset: z.int().min(0).optional().describe("First line to show, from 1"),
  limit: z.int().min(1).optional().describe("Number of lines"),
});

export const readTool = (): Tool<z.infer<typeof parameters>> => ({
  name: "read",
  description,
  parameters,
  readsOnly: true,
  async prepare({ file_path, offset = 1, limit = MAX_LINES }, { cwd, signal }) {
    const { showFile } = await import("./files/show.ts");
    const file = locate(file_path, cwd);
    const range = { first: Math.max(offset, 1), count: Math.min(limit, MAX_LINES) };
    return { access: { kind: "read", path: file.path, link: file.link }, run: () => showFile(file, range, signal) };
  },
});
