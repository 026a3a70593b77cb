import { expect, test } from "bun:test";
import { readFileSync, statSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defer } from "../support/world.js";
import { createProject, lines, TEN } from "./support.js";

const SAME_LINES = "the same or neighbouring lines have been changed since";

test("edits are taken back with the folders made for them, but not a folder that was there or is in use", async () => {
  const project = createProject({ a: TEN });
  project.user("mkdir was-there");
  await project.edit("a", "b", "B");
  for (const name of ["new/deep/f", "was-there/f", "shared/f"]) await project.write(name, "x");
  project.user("echo mine > shared/mine");
  const { edits } = await project.engine.preview(project.ids);
  expect(edits.files[0].diff.hunks[0].lines).toEqual([" a", "-B", "+b", " c", " d", " e"]);
  expect((await project.preview()).edits).toEqual([
    "restore a",
    "delete new/deep/f",
    "delete shared/f",
    "delete was-there/f",
  ]);
  await project.rewind();
  expect(project.user("find . | sort")).toBe(lines(".", "./a", "./shared", "./shared/mine", "./was-there"));
  expect(project.read("a")).toBe(TEN);
});

test("the user's changes, since and in between, are kept in the file's own bytes", async () => {
  const project = createProject();
  project.user(`printf 'caf\\xe9\\r\\nb\\r\\nc\\r\\nd\\r\\ne\\r\\nf\\r\\nend' > a`);
  await project.edit("a", "b", "B");
  writeFileSync(project.path("a"), project.read("a").replace("d", "\xff"), "latin1");
  await project.edit("a", "f\r", "F\r");
  project.user("chmod 750 a");
  await project.rewind();
  expect(project.read("a")).toBe("caf\xe9\r\nb\r\nc\r\n\xff\r\ne\r\nf\r\nend");
  expect(statSync(project.path("a")).mode & 0o777).toBe(0o750);
});

test.each([
  ["sed s/E/mine/ a > t; mv t a", `a: ${SAME_LINES}`],
  ["sed s/f/mine/ a > t; mv t a", `a: ${SAME_LINES}`],
  ["printf 'mine\\nx\\nx\\nx\\ny\\n' > repeats", `repeats: ${SAME_LINES}`],
  ["rm a", "a: it has been deleted since"],
  ["rm a; ln -s other a", "a: it has been replaced since"],
  ["echo mine >> created", "created: it has been changed since it was created"],
  ["echo mine >> binary", "binary: it is binary, and has been changed since"],
  ["echo mine > gone/deleted", "gone/deleted: it was deleted, and something else is there now"],
  ["rmdir gone; mkdir ../elsewhere; ln -s ../elsewhere gone", "gone/deleted: gone is no longer a folder"],
  ["mv sub ../elsewhere; ln -s ../elsewhere sub", "sub/f: it has been deleted since"],
  ["echo mine > swapped/mine", "swapped: it is a folder now, with other files in it"],
  ["chmod 700 tool", "tool: its permissions have been changed since"],
])("a conflict stops the whole rewind, unless the file is kept: %s", async (byUser, conflict) => {
  const files = { a: TEN, binary: `\0${TEN}`, repeats: lines(..."wxxxxy"), other: "old" };
  const project = createProject({ ...files, "gone/deleted": "", "sub/f": "old", swapped: "", tool: "" });
  await project.edit("a", "e", "E");
  await project.write("created", TEN);
  await project.edit("repeats", "x\n", "");
  await project.write("binary", `\0A${TEN}`);
  await project.run("rm gone/deleted swapped; mkdir swapped; chmod 755 tool; echo new | tee other sub/f");
  project.user(byUser);
  const before = project.snapshot();

  const { edits, commands } = await project.preview();
  expect([...edits, ...commands].filter((line) => line.includes(": "))).toEqual([conflict]);
  await expect(project.rewind()).rejects.toThrow(`No file was changed, because of a conflict in ${conflict}`);
  expect(project.snapshot()).toEqual(before);

  const [name] = conflict.split(":");
  const ofFile = (snapshot) => snapshot.filter((line) => line.startsWith(`${name} `));
  await project.rewind({ keep: [name] });
  expect(ofFile(project.snapshot())).toEqual(ofFile(before));
  expect(project.read("other")).toBe("old");
});

test("a conflict shows what was changed since", async () => {
  const project = createProject({ a: "old\n" });
  await project.write("a", "agent\n");
  project.user("echo mine > a");
  const { edits } = await project.engine.preview(project.ids);
  expect(edits.conflicts[0].diff.hunks[0].lines).toEqual(["-agent", "+mine"]);
});

test("what has been taken back by hand, wholly or in part, is no conflict", async () => {
  const project = createProject({ whole: TEN, part: TEN });
  await project.edit("whole", "e", "E");
  await project.edit("whole", "E", "EE");
  await project.write("part", TEN.replace("b", "B").replace("h", "H"));
  await project.write("created", "x");
  writeFileSync(project.path("whole"), TEN);
  project.user("rm created; sed s/B/b/ part > t; mv t part");
  expect((await project.preview()).edits).toEqual(["restore part"]);
  await project.rewind();
  expect(project.read("part")).toBe(TEN);
});

test("commands' changes are listed apart, and stay unless asked for", async () => {
  const project = createProject({ a: TEN });
  await project.edit("a", "b", "B");
  await project.write("script", "run");
  await project.run("echo k >> a; chmod +x script; touch made");
  expect(await project.preview()).toMatchObject({
    edits: ["restore a", "script: it has been changed since it was created"],
    commands: ["restore a", "delete made", "delete script"],
  });
  await project.rewind({ includesCommands: false, keep: ["script"] });
  expect([project.read("a"), project.has("made")]).toEqual([`${TEN}k\n`, true]);
  await project.rewind();
  expect(project.snapshot()).toEqual([`a 100644 ${TEN}`]);
});

test("a file that nobody else touched comes back exactly, though a rewind of its edits had to merge", async () => {
  const project = createProject({ a: lines(..."xx") });
  await project.write("a", lines(..."xyxy"));
  await project.run("printf '%s\\n' z x x y > a");
  await project.rewind({ includesCommands: false });
  await project.rewind();
  expect(project.read("a")).toBe(lines(..."xx"));
});

test("a change and its rewind cancel out, whatever the user then does to those lines", async () => {
  const project = createProject({ a: TEN });
  await project.edit("a", "b", "B");
  await project.edit("a", "e", "E");
  project.user("echo k >> a");
  await project.rewind({ from: 1 });
  project.user("sed s/e/mine/ a > t; mv t a");
  await project.rewind();
  expect(project.read("a")).toBe(`${TEN.replace("e", "mine")}k\n`);
});

test("going back to a moment that a rewind went past brings that moment's changes back, each as what it was", async () => {
  const project = createProject({ a: TEN });
  await project.edit("a", "b", "B");
  await project.run("touch made");
  await project.edit("a", "h", "H");
  await project.rewind();
  expect(await project.preview(2)).toMatchObject({ edits: ["restore a"], commands: ["recreate made"] });
  await project.rewind({ from: 2 });
  expect(project.read("a")).toBe(TEN.replace("b", "B"));
});

test("a deleted file comes back even if its folder has gone since", async () => {
  const project = createProject({ "a/b/f": "text" });
  await project.run("rm a/b/f");
  project.user("rm -r a");
  await project.rewind();
  expect(project.read("a/b/f")).toBe("text");
  await project.redo();
  expect(project.snapshot()).toEqual([]);
});

test("hard links stay linked, and nothing is written through one that a command made", async () => {
  const project = createProject({ a: TEN, b: "own" });
  project.user("ln a twin; echo theirs > ../theirs");
  await project.edit("a", "b", "B");
  await project.run("echo k >> a; ln -f ../theirs b");
  expect((await project.preview()).commands).toContain("twin: it is a hard link to a, and will change along with that");
  await project.rewind({ keep: ["twin"] });
  expect([project.read("a"), project.read("twin"), project.read("b")]).toEqual([TEN, TEN, "own"]);
  expect(readFileSync(join(project.outside, "theirs"), "utf8")).toBe("theirs\n");
});

test.each(["0123456789", "ABC3456789", "ABCDEF6789", "ABCDEF"])(
  "a write that a crash left as %s is taken back",
  async (left) => {
    const project = createProject({ a: "0123456789" });
    await project.beginWrite("a", "ABCDEF");
    writeFileSync(project.path("a"), left);
    project.restart();
    await project.rewind();
    expect(project.read("a")).toBe("0123456789");
  },
);

test("after a crash, the user's own change is not taken for half a write", async () => {
  const project = createProject({ a: "0123456789" });
  await project.beginWrite("a", "ABCDEF");
  writeFileSync(project.path("a"), "ABC mine");
  expect((await project.preview()).edits).toEqual([`a: ${SAME_LINES}`]);
});

test("a write that failed is not taken back", async () => {
  const project = createProject();
  await (await project.beginWrite("a", "same"))(true);
  writeFileSync(project.path("a"), "same");
  expect((await project.preview()).edits).toEqual([]);
});

test("a file that is saved during the rewind stops it, and the others are put back", async () => {
  const names = Array.from({ length: 20 }, (_, index) => "f".repeat(index + 1));
  const project = createProject(Object.fromEntries(names.map((name) => [name, "old"])));
  for (const name of names) await project.write(name, "new");
  const last = names.pop();
  const watcher = watch(project.root, () => {
    watcher.close();
    writeFileSync(project.path(last), "mine");
  });
  defer(() => watcher.close());
  await expect(project.rewind()).rejects.toThrow(`${last}. It was changed meanwhile. No file was changed.`);
  expect([...names, last].map(project.read)).toEqual([...names.map(() => "new"), "mine"]);
});
