import { expect } from "bun:test";
import { call } from "../support/script.js";
import { BYPASS, createWorld } from "../support/world.js";

export const query = (args) =>
  call("use_tool", { name: "query", arguments: typeof args === "string" ? { sql: args } : args });

/** Makes each call in turn. Each answer has the result's `text`, and apart from each other its `rows` and `notes`. */
export async function ask(calls, { args = BYPASS, prepare, ...more } = {}) {
  const world = await createWorld({ script: [...calls.map(query), "Done."], ...more });
  await prepare?.(world);
  const ran = await world.prompt("go", args);
  const answers = world.model.requests.slice(1).map(({ results }) => {
    const lines = results.at(-1).split("\n");
    const isNote = (line) => line.startsWith("[");
    return {
      text: results.at(-1),
      rows: lines.slice(1).filter((line) => !isNote(line)),
      notes: lines.filter(isNote).join("\n"),
    };
  });
  return { world, answers, ...ran };
}

/** Each case is a file's content, the rows that it must give, and what must be said of it. */
export async function expectTables(cases, sql = (name) => `from '${name}'`) {
  const entries = Object.entries(cases);
  const files = Object.fromEntries(entries.map(([name, [content]]) => [name.split("#")[0], content]));
  const { answers } = await ask(
    entries.map(([name]) => sql(name)),
    { files },
  );
  for (const [index, [name, [, rows, said = /rows?\.\]$/]]] of entries.entries()) {
    expect(answers[index].text, name).toMatch(said);
    expect(answers[index].rows, name).toEqual(rows);
  }
}
