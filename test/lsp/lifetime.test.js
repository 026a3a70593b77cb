import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { bash, call, edit, read, write } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, isRunning, until } from "../support/world.js";
import { heard, lsp, MOCK, mockConfig, runSteps, TRUSTED, WITH_SERVERS } from "./support.js";

const allEnded = (world) => heard(world, "started").every(({ pids }) => !pids.some(isRunning));

test("a server starts at the first edit of its language, pushes errors, and ends with its child", async () => {
  const { world, texts } = await runSteps(
    [
      read("a.mock"),
      write("b.txt", "BAD"),
      bash("ls"),
      edit("a.mock", "fine", "fine\nBAD two"),
      bash("touch made.mock"),
      edit("a.mock", "BAD one", "// moved\nBAD one"),
    ],
    { config: mockConfig(), files: { "a.mock": "fine\nBAD one\n" } },
  );
  expect(texts[2]).not.toContain("heard.log");
  expect(texts[3]).toEndWith("introduced 1 error, says the language server:\na.mock:2: error: BAD two");
  expect(texts[5]).not.toContain("error");
  const changes = heard(world, "workspace/didChangeWatchedFiles").flatMap(({ params }) => params.changes);
  expect(changes).toContainEqual({ uri: `file://${world.path("made.mock")}`, type: 1 });
  expect(heard(world, "started")).toHaveLength(1);
  await until(() => allEnded(world));
});

test("a slow server's errors come later, without those that were mended meanwhile", async () => {
  const told = (request) => request.userTexts.find((text) => text.includes("recent changes"));
  const steps = [write("a.mock", "BAD one\nBAD two\n"), edit("a.mock", "BAD one", "fine"), bash("rm hold")];
  const script = (request) =>
    steps[request.results.length] ?? (told(request) ? "done" : bash(`sleep 0.1 # ${request.results.length}`));
  const world = await createWorld({ script, config: mockConfig(), files: { hold: "" } });
  expect((await world.prompt("go", TRUSTED)).code).toBe(0);
  const last = world.model.requests.at(-1);
  expect(last.results[0]).toBe("Created a.mock.");
  expect(told(last)).toContain("introduced 1 error, says the language server:\na.mock:2: error: BAD two");
});

test.each([
  ["--broken", "it ended with exit code 3: no licence"],
  ["--chatty", "it does not speak the protocol"],
])("a server that is %s is named once, and is left alone for a while", async (flag, cause) => {
  const steps = [write("a.mock", "BAD"), write("b.mock", "BAD"), lsp("symbols", "a.mock")];
  const { world, texts, stderr, code } = await runSteps(steps, { config: mockConfig(flag) });
  expect(code).toBe(0);
  expect(texts).toEqual(["Created a.mock.", "Created b.mock.", expect.stringContaining(`paused, since ${cause}`)]);
  expect(stderr.split(cause)).toHaveLength(2);
  expect(heard(world, "started")).toHaveLength(1);
  await until(() => allEnded(world));
});

test("a server that crashes is restarted at once the first time, and not the second", async () => {
  const steps = [
    write("a.mock", "CRASH"),
    bash("rm a.mock"),
    write("b.mock", "BAD"),
    write("c.mock", "CRASH"),
    write("d.mock", "BAD"),
  ];
  const { world, texts } = await runSteps(steps, { config: mockConfig() });
  expect(texts[0]).toBe("Created a.mock.");
  expect(texts[2]).toContain("b.mock:1: error: BAD");
  expect(texts[4]).toBe("Created d.mock.");
  expect(heard(world, "started")).toHaveLength(2);
});

test("a configured server that is missing is named, and a known one is passed over in silence", async () => {
  const config = { lsp: { zig: { command: "not-installed", extensions: [".zig"] } } };
  const { stderr } = await runSteps([write("a.zig", ""), write("a.go", "")], { config });
  expect(stderr.trim()).toEndWith("The language server for zig is not installed: not-installed");
  expect(stderr.trim().split("\n")).toHaveLength(1);
});

test("a later file's args replace an earlier one's", async () => {
  const files = { ".tiller/config.yaml": JSON.stringify(mockConfig("--later")) };
  const { world } = await runSteps([write("a.mock", "")], { config: mockConfig("--earlier"), files });
  expect(heard(world, "started").map(({ args }) => args)).toEqual([["--later"]]);
});

test("past the limits on servers, files and errors, the model is told", async () => {
  const roots = Array.from({ length: 9 }, (_, n) => `p${n}`);
  const files = Object.fromEntries(roots.map((root) => [`${root}/marker`, ""]));
  const { texts, events } = await runSteps(
    [
      write("p0/a.mock", "BAD\n".repeat(201)),
      lsp("diagnostics", "p0/a.mock"),
      lsp("diagnostics", "p0/big.mock"),
      // A server has its place from the first question on. These are refused before it starts.
      ...roots.slice(1).map((root) => lsp("rename", `${root}/a.mock`)),
      write("p8/a.mock", "BAD"),
    ],
    {
      config: { lsp: { mock: { ...MOCK, extensions: ["mock"], rootMarkers: ["marker"] } } },
      files: { ...files, "p0/big.mock": "x".repeat(2_000_001) },
    },
  );
  expect(texts[0]).toEndWith("a.mock:20: error: BAD\n[181 more not shown.]");
  expect(texts[1]).toEndWith("a.mock:200: error: BAD\n[1 more not shown.]");
  expect(texts[2]).toContain("over 2 MB");
  expect(texts.slice(-3, -1)).toEqual([
    "rename needs new_name.",
    expect.stringContaining("8 language servers are in use"),
  ]);
  expect(events.filter(({ type, text }) => type === "warned" && text.includes("are not checked"))).toHaveLength(1);
});

test("no server outlives a Tiller that is killed", async () => {
  const world = await createWorld({ script: [write("a.mock", "")], config: mockConfig(), files: { hold: "" } });
  const child = world.spawn(["-p", "go", ...TRUSTED]);
  await until(() => heard(world, "initialized").length > 0);
  expect(allEnded(world)).toBe(false);
  child.kill("SIGKILL");
  await until(() => allEnded(world));
});

test("a rename whose edits do not fit the text changes nothing", async () => {
  const answer = (world) => {
    const at = (character) => ({
      range: { start: { line: 0, character }, end: { line: 0, character: character + 3 } },
      newText: "new",
    });
    world.write("rename.json", JSON.stringify({ changes: { [`file://${world.path("a.mock")}`]: [at(0), at(4)] } }));
    return lsp("rename", "a.mock", 1, "old", { new_name: "new" });
  };
  const { world, texts } = await runSteps([answer], { config: mockConfig(), files: { "a.mock": "old age" } });
  expect(texts[0]).toContain("do not fit a.mock");
  expect(world.read("a.mock")).toBe("old age");
});

test("without trust nothing starts, even in bypass mode", async () => {
  const steps = [write("a.mock", "BAD"), write("b.mock", "BAD"), lsp("symbols", "a.mock")];
  const { world, texts, stderr, last } = await runSteps(steps, { config: mockConfig(), args: BYPASS });
  expect(heard(world, "started")).toEqual([]);
  expect(stderr).toBe("");
  expect(texts[2]).toContain("trust");
  expect(JSON.stringify(last.body)).not.toContain("lsp: definition");
});

test("trust is asked for only where an installed server would be used", async () => {
  const asks = async (options) => {
    const world = await createWorld({ env: WITH_SERVERS, ...options });
    return (await world.run(["trust"])).stdout.includes("Language servers");
  };
  const files = { "apps/web/tsconfig.json": "{}" };
  expect(await asks({ files })).toBe(true);
  expect(await asks({ files: { "a.ts": "" } })).toBe(false);
  expect(await asks({ files, config: { lsp: { typescript: false } } })).toBe(false);
  expect(await asks({ files, config: { lsp: false } })).toBe(false);
  expect(await asks({ files, config: { lsp: { typescript: { command: "not-installed" } } } })).toBe(false);
});

test("the project's own server is preferred to the one on PATH", async () => {
  const program = ".venv/bin/pylsp";
  const files = { "setup.py": "", [program]: `#!/bin/sh\nexec ${MOCK.command} ${MOCK.args[0]}\n` };
  const step = (world) => {
    chmodSync(world.path(program), 0o755);
    return write("a.py", "BAD = 1");
  };
  expect((await runSteps([step], { files, env: WITH_SERVERS })).texts[0]).toContain("a.py:1: error: BAD = 1");
});

test("crush.json sets servers up, and one that is broken gets a warning", async () => {
  const ruby = { ...MOCK, filetypes: ["ruby"], env: { FLAVOUR: "mint" }, init_options: { deep: true } };
  const files = {
    "crush.json": JSON.stringify({ $schema: "x", lsp: { solargraph: ruby } }),
    ".crush.json": '{\n"lsp": {"go": {"args": 1}}}',
  };
  const { world, texts, stderr } = await runSteps([write("a.rb", "BAD")], { files });
  expect(texts[0]).toContain("a.rb:1: error: BAD");
  expect(heard(world, "started")[0].flavour).toBe("mint");
  expect(heard(world, "initialize")[0].params.initializationOptions).toEqual({ deep: true });
  expect(heard(world, "textDocument/didOpen")[0].params.textDocument.languageId).toBe("ruby");
  expect(stderr).toMatch(/\.crush\.json are left out.*line 2: lsp.go.args/);
  expect((await world.run(["trust"])).stdout).toContain("solargraph");
});

test("one /trust starts a project's server, whose errors show, as it does in /lsp and /status", async () => {
  const files = { ".tiller/config.yaml": Bun.YAML.stringify(mockConfig(), null, 2) };
  const world = await createWorld({ script: [write("a.mock", "BAD one\n"), "Done."], files });
  const terminal = await startTiller(world, BYPASS, { columns: 120, rows: 70 });
  await terminal.submit("/trust");
  await terminal.shows("▸ Not now");
  terminal.press(KEYS.down);
  await terminal.shows("▸ Trust it");
  terminal.press(KEYS.enter);
  await terminal.hides("▸ Trust it");
  await terminal.submit("/lsp");
  await terminal.shows(/mock +bun\S*: starts on first need/);
  await terminal.submit("go");
  await terminal.shows(/a.mock:1: error: BAD one.*Done\./s);
  await terminal.submit("/status");
  await terminal.shows(/Language servers +bun\S*: running, 1 file open/);
  await terminal.submit("/lsp restart");
  await until(() => allEnded(world));
});

test("in a terminal, the user is told once that edits go unchecked without trust", async () => {
  const world = await createWorld({
    script: [write("a.mock", "BAD"), write("b.mock", "BAD"), "Done."],
    config: mockConfig(),
  });
  const terminal = await startTiller(world, BYPASS, { rows: 40 });
  await terminal.submit("go");
  await terminal.shows("Done.");
  expect(terminal.count("Edits are not checked")).toBe(1);
});

test("a search for symbols waits for a server that is still loading, though it does not say so", async () => {
  const { texts } = await runSteps([call("lsp", { operation: "symbols", query: "size" })], {
    config: mockConfig("--loading"),
    files: { "a.mock": "size" },
  });
  expect(texts).toEqual(["a.mock:1: variable size"]);
});
