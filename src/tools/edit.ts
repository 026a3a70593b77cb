import * as z from "zod";
import type { Tool } from "../core/tool.ts";
import { locate } from "./files/paths.ts";

const description = `Replace text in a file that you have read. Copy old_string exactly, without line numbers, and \
with enough around it to match in one place only. Several edits in one reply are applied in order.`;

const parameters = z.strictObject({
  file_path: z.string().min(1),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional().describe("Replace every exact match"),
});

export const editTool = (): Tool<z.infer<typeof parameters>> => ({
  name: "edit",
  description,
  parameters,
  readsOnly: false,
  async prepare({ file_path, old_string, new_string, replace_all = false }, context) {
    const { prepareEdit } = await import("./files/change.ts");
    const request = { oldText: old_string, newText: new_string, replaceAll: replace_all };
    return prepareEdit(locate(file_path, context.cwd), request, context);
  },
});
