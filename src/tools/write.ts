import * as z from "zod";
import { type Tool, ToolError } from "../core/tool.ts";
import { locate } from "./files/paths.ts";

const description = `Create a file, with any missing folders, or replace all of one. An existing file must have been \
read and not have changed since; it keeps its encoding and line ends. To change part of a file, use edit.`;

const parameters = z.strictObject({ file_path: z.string().min(1), content: z.string() });

export const writeTool = (): Tool<z.infer<typeof parameters>> => ({
  name: "write",
  description,
  parameters,
  readsOnly: false,
  async prepare({ file_path, content }, context) {
    if (file_path.endsWith("/"))
      throw new ToolError(`${file_path} names a folder. Folders are made along with the files in them.`);
    const { prepareWrite } = await import("./files/change.ts");
    return prepareWrite(locate(file_path, context.cwd), content, context);
  },
});
