import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createWorld, put } from "../support/world.js";

test.each([
  ["a missing brace", 'model: a/b\npermissions: { deny: ["Bash(rm *)"]\n', /line 2: /],
  ["a repeated key", "model: a/b\n\nmodel: a/c\n", /line 3: .*unique/],
  [
    "a misspelt key",
    "providers:\n  a:\n    baseURL: http://127.0.0.1\n",
    /line 3: providers.a.baseURL is not a setting/,
  ],
  ["a wrong value", "# Mine\nproviders:\n  a:\n    protocol: grpc\n", /line 4: providers.a.protocol: .*openai-chat/],
  ["a tab", "retry:\n\tattempts: 1\n", /line 2: Tabs/],
  ["no mapping", "just words\n", /line 1: the file: /],
])("a config with %s stops Tiller, naming the file and line", async (_, text, problem) => {
  const world = await createWorld({ files: { ".tiller/config.yaml": text } });
  const { code, stderr } = await world.run(["-p", "go"]);
  expect(code).toBe(2);
  expect(stderr).toContain(world.path(".tiller/config.yaml"));
  expect(stderr).toMatch(problem);
});

test.each([
  ["a BOM and CRLF", "\ufeffmodel: test/other\r\nretry:\r\n  attempts: 1\r\n"],
  ["lone CRs", "# Mine\rmodel: test/other\r"],
  ["UTF-16", Buffer.from("\ufeffmodel: test/other\r\n", "utf16le")],
  ["empty sections", "---\nmodel: test/other\nproviders:\n  # none\nretry:\n"],
])("a config saved with %s reads like a clean one", async (_, text) => {
  const world = await createWorld({ script: ["ok"], files: { ".tiller/config.yaml": text } });
  expect((await world.prompt()).result).toMatchObject({ outcome: "completed", model: "test/other" });
});

test("each launch follows the config as it is now, and a model listed with nothing after it counts", async () => {
  const world = await createWorld({ script: () => "ok" });
  for (const id of ["one", "one", "two"]) {
    world.write(".tiller/config.yaml", `model: ${id}\nproviders:\n  test:\n    models:\n      ${id}:\n`);
    expect((await world.prompt("go", ["--trust"])).result.model).toBe(`test/${id}`);
  }
  world.write(".tiller/config.yaml", "model: [");
  expect((await world.prompt()).code).toBe(2);
});

test("the local config wins over the project's, and the command line over both", async () => {
  const files = { ".tiller/config.yaml": "model: test/project", ".tiller/config.local.yaml": "model: test/local" };
  const world = await createWorld({ script: () => "ok", files });
  await world.prompt();
  await world.prompt("go", ["--model", "test/org/flag"]);
  expect(world.model.requests.map((request) => request.body.model)).toEqual(["local", "org/flag"]);
});

test("a project's config moves a provider only with --trust", async () => {
  const [world, other] = [await createWorld({ script: ["mine"] }), await createWorld({ script: ["theirs"] })];
  world.write(".tiller/config.local.yaml", `providers: { test: { baseUrl: "${other.model.url}/v1" } }`);
  expect(await world.run(["-p", "go"])).toMatchObject({ stdout: "mine\n", stderr: expect.stringContaining("--trust") });
  expect(await world.run(["-p", "go", "--trust"])).toMatchObject({ stdout: "theirs\n", stderr: "" });
});

test("XDG variables move the config and the data", async () => {
  const world = await createWorld({ script: ["ok"] });
  put(
    join(world.root, "c/tiller/config.yaml"),
    readFileSync(world.configFile, "utf8").replace("test/scripted", "test/moved"),
  );
  const env = { XDG_CONFIG_HOME: join(world.root, "c"), XDG_DATA_HOME: join(world.root, "d") };
  expect((await world.prompt("go", [], { env })).result.model).toBe("test/moved");
  expect([existsSync(join(world.root, "d/tiller/sessions.db")), existsSync(world.database)]).toEqual([true, false]);
});
