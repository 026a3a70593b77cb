import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { bash, read } from "../support/script.js";
import { KEYS, openTerminal, startTiller } from "../support/terminal.js";
import { createWorld } from "../support/world.js";

const CONFIG = "permissions:\n  allow: ['Bash(touch *)']\n  deny: ['Read(private)']\n";
const script = (request) => [bash("touch marker"), read("private"), "Done."][request.results.length];
const statusesOf = ({ results }) => results.map((result) => result.status);

test.each([".tiller/config.yaml", ".tiller/config.local.yaml"])(
  "until %s is trusted it can only restrict, and Tiller says so",
  async (name) => {
    const config = `${CONFIG}  defaultMode: bypassPermissions\n  additionalDirectories: [/]\nsandbox: { writable: [/] }\nmodel: openai/other\n`;
    const world = await createWorld({ script, files: { [name]: config, private: "" } });
    const ran = await world.prompt("go", []);
    expect(statusesOf(ran)).toEqual(["refused", "refused"]);
    expect(ran.stderr).toMatch(
      /not trusted.*model, sandbox, permissions\.allow, permissions\.defaultMode, permissions\.additionalDirectories/,
    );
    expect([ran.result.model, existsSync(world.path("marker"))]).toEqual(["test/scripted", false]);
  },
);

test("--trust holds for one run", async () => {
  const world = await createWorld({ script, files: { ".tiller/config.yaml": CONFIG, private: "" } });
  expect(statusesOf(await world.prompt("go", ["--trust"]))).toEqual(["ok", "refused"]);
  expect(statusesOf(await world.prompt("go", []))).toEqual(["refused", "refused"]);
});

test("/trust shows the content and applies it at once, and the trust ends when that content changes", async () => {
  const world = await createWorld({ script, files: { ".tiller/config.yaml": CONFIG, private: "" } });
  const terminal = await startTiller(world, [], { rows: 40 });
  await terminal.submit("/trust");
  await terminal.shows(/Bash\(touch \*\).*▸ Not now/s);
  terminal.press(KEYS.down + KEYS.enter);
  await terminal.shows("Trusted.");
  await terminal.submit("go");
  await terminal.shows("Done.");
  expect(existsSync(world.path("marker"))).toBe(true);

  world.write(".tiller/config.yaml", `# A comment\n${CONFIG}thinking: low\n`);
  expect((await world.prompt("go", [])).stderr).toBe("");
  world.write(".tiller/config.yaml", CONFIG.replace("touch *", "*"));
  expect(statusesOf(await world.prompt("go", []))).toEqual(["refused", "refused"]);
});

test("tiller trust asks in a terminal, and only there", async () => {
  const world = await createWorld({ script, files: { ".tiller/config.yaml": CONFIG, private: "" } });
  expect(await world.run(["trust"])).toMatchObject({ code: 2, stdout: expect.stringContaining("Bash(touch *)") });
  const terminal = openTerminal(world, ["trust"]);
  await terminal.shows("2. Trust it");
  terminal.press("2");
  expect(await terminal.child.exited).toBe(0);
  expect(statusesOf(await world.prompt("go", []))).toEqual(["ok", "refused"]);
});
