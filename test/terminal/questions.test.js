import { expect, test } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { storedEvents } from "../support/log.js";
import { bash, edit, read, write } from "../support/script.js";
import { KEYS, paste, startTiller } from "../support/terminal.js";
import { createWorld, put } from "../support/world.js";

const answersIn = (world) => storedEvents(world).filter((event) => event.type === "question_answered");

async function begin(script, files) {
  const world = await createWorld({ script, files });
  const terminal = await startTiller(world);
  await terminal.submit("go");
  return { world, terminal };
}

test("reading asks nothing; an edit shows its diff, and 1 allows only that once", async () => {
  const { world, terminal } = await begin([read("a"), edit("a", "one", "two"), edit("a", "two", "six"), "Done."], {
    a: "one\n",
  });
  await terminal.shows(/Change a\?.*- one.*\+ two/s);
  expect(world.read("a")).toBe("one\n");
  await terminal.answer("+ two", "1");
  await terminal.answer("+ six", KEYS.enter);
  await terminal.shows("Done.");
  expect(world.read("a")).toBe("six\n");
  expect(answersIn(world)).toMatchObject(Array(2).fill({ answer: { choice: "once" }, by: "user" }));
});

test("2 allows that exact command for the session, and no other", async () => {
  const { world, terminal } = await begin([
    bash("echo x >> n"),
    bash("echo x >> n"),
    bash("echo x >> n; true"),
    "Done.",
  ]);
  await terminal.answer("echo x >> n", "2");
  await terminal.answer("; true", KEYS.escape);
  await terminal.shows("Done.");
  expect(world.read("n")).toBe("x\nx\n");
});

test("a command allowed for the session asks again in another folder", async () => {
  const { terminal } = await begin([bash("cd sub && touch b"), bash("cd sub && touch b"), "Done."], {
    "sub/sub/a": "",
  });
  await terminal.answer("Run this command?", "2");
  await terminal.shows("Run this command in sub?");
});

test("a second Esc stops a run that keeps asking", async () => {
  const { world, terminal } = await begin((request) => bash(`touch ${request.results.length}`));
  await terminal.answer("touch 0", KEYS.escape);
  await terminal.shows("touch 1");
  terminal.press(KEYS.escape);
  await terminal.shows("Cancelled");
  expect(world.model.requests).toHaveLength(2);
});

test("2 allows edits inside the project, but not in .git or through a link that leads out", async () => {
  const { world, terminal } = await begin([
    write("a", "1"),
    write("b", "2"),
    write(".git/config", "3"),
    write("out/c", "4"),
    "Done.",
  ]);
  await terminal.shows("Create a?");
  symlinkSync(world.home, world.path("out"));
  await terminal.answer("Create a?", "2");
  await terminal.answer("Create .git/config?", "3");
  terminal.press(KEYS.enter);
  await terminal.answer(/Create ~\/c\?\n.*It is outside the project/, KEYS.escape);
  await terminal.shows("Done.");
  expect(["a", "b", ".git/config", "out/c"].map((name) => existsSync(world.path(name)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("3 refuses, and the model gets the reason", async () => {
  const { world, terminal } = await begin([bash("touch x"), "Understood."]);
  await terminal.answer("touch x", "3");
  await terminal.submit("use make instead");
  await terminal.shows("Understood.");
  expect(world.model.requests[1].results[0]).toMatch(/refused.*use make instead/);
  expect(existsSync(world.path("x"))).toBe(false);
});

test("a file that the user changes while the question is open is not overwritten", async () => {
  const { world, terminal } = await begin([read("a"), edit("a", "one", "two"), "Done."], { a: "one\n" });
  await terminal.shows("Change a?");
  world.write("a", "one\nby hand\n");
  await terminal.answer("Change a?", "1");
  await terminal.shows("Done.");
  expect(world.read("a")).toBe("one\nby hand\n");
  expect(world.model.requests[2].results[1]).toContain("by hand");
});

test("keys and pastes meant for the editor never answer a question, and the draft is kept", async () => {
  const { promise, resolve } = Promise.withResolvers();
  const { world, terminal } = await begin([() => promise, "Done."]);
  await terminal.shows("Steer with");
  await terminal.type("use option ");
  resolve(bash("touch x"));
  await terminal.shows("Run this command?");
  terminal.press(KEYS.enter);
  terminal.press("\x1b[49u");
  await terminal.shows("use option 1");
  await terminal.shows("esc to refuse");
  terminal.press(paste("2"));
  await terminal.shows("use option 12");
  await terminal.shows("esc to refuse");
  terminal.press("2");
  terminal.press("!");
  await terminal.shows("use option 122!");
  expect(answersIn(world)).toEqual([]);

  await terminal.answer("touch x", "1");
  await terminal.shows(/Done\..*❯ use option 12/s);
});

test("a question shows all of a command: hidden characters as signs, and a tall one by scrolling", async () => {
  const lines = Array.from({ length: 60 }, (_, n) => `echo line${n}`);
  const { terminal } = await begin([bash(`touch \x1b[8mhidden\x1b[0m\n${lines.join("\n")}`)]);
  await terminal.shows(/\[8mhidden.*Rows 1–\d+ of 61/s);
  terminal.press(KEYS.pageDown.repeat(6));
  await terminal.shows("echo line59");
  expect(terminal.count("Run this command?")).toBe(1);
});

test.each([
  [80, 8],
  [40, 6],
  [80, 13],
])("at %d by %d, a question still shows what it is about", async (columns, rows) => {
  const world = await createWorld({ script: [write("name.txt", "content")] });
  const terminal = await startTiller(world, [], { columns, rows });
  await terminal.submit("go");
  await terminal.shows(/Create name\.txt\?.*content.*▸ ?1/s);
});

test("with nobody to ask, each call is refused at once, the model is told and the run goes on", async () => {
  const world = await createWorld({ script: [write("a", "x"), bash("touch b"), read("../home/secret"), "Could not."] });
  put(join(world.home, "secret"), "dummy-secret");
  const { code, result, stderr } = await world.prompt("go", []);

  expect([code, result.text]).toEqual([0, "Could not."]);
  expect(result.denials).toMatchObject([
    { tool: "write", subject: "a", needs: "acceptEdits", rules: ["Edit(/a)"] },
    { tool: "bash", subject: "touch b", needs: "bypassPermissions" },
    { tool: "read", subject: "../home/secret", needs: "bypassPermissions" },
  ]);
  expect(stderr).toContain("--permission-mode acceptEdits");
  expect(world.model.requests[3].results).toEqual(Array(3).fill(expect.stringContaining("nobody to ask")));
  expect(answersIn(world).map((event) => event.by)).toEqual(["nobody", "nobody", "nobody"]);
});

test.each([
  ["acceptEdits", ["ok", "refused"]],
  ["plan", ["refused", "refused"]],
  ["bypassPermissions", ["ok", "ok"]],
])("in %s, a write and a command are %p", async (mode, statuses) => {
  const world = await createWorld({ script: [write("a", "x"), bash("touch b"), "done"] });
  const { results } = await world.prompt("go", ["--permission-mode", mode]);
  expect(results.map((result) => result.status)).toEqual(statuses);
  expect(["a", "b"].map((name) => existsSync(world.path(name)))).toEqual(statuses.map((status) => status === "ok"));
});
