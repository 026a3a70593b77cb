import { Database } from "bun:sqlite";
import { expect, setSystemTime, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCheckpoints } from "../../src/tools/checkpoints/index.ts";
import { defer, until } from "../support/world.js";
import { createProject, TEN } from "./support.js";

function sql(project, statement) {
  using database = new Database(join(project.folder, "checkpoints.db"));
  return database.query(statement).values();
}

test("checkpoints outlive the process, are private, and hold each content once, compressed", async () => {
  const text = TEN.repeat(10_000);
  const project = createProject({ a: text, copy: text, b: "b" });
  await project.run("echo x > b");
  project.restart();
  await project.run("rm a");
  project.restart();
  await project.rewind();
  expect([project.read("a"), project.read("b")]).toEqual([text, "b"]);
  const [[count, bytes]] = sql(project, "SELECT count(*), sum(length(zstd)) FROM contents");
  expect([count, bytes < 1000]).toEqual([3, true]);
  for (const name of ["", ...readdirSync(project.folder)])
    expect(statSync(join(project.folder, name)).mode & 0o077).toBe(0);
});

test("after a restart, only files that have changed are copied again", async () => {
  const project = createProject({ same: "same", changed: "old", removed: "removed" });
  await until(() => Date.now() > statSync(project.path("removed")).ctimeMs + 50);
  await project.engine.warmUp();
  sql(project, "CREATE TABLE copied (path)");
  sql(project, "CREATE TRIGGER log AFTER INSERT ON baseline BEGIN INSERT INTO copied VALUES (new.path); END");
  project.user("touch -r changed ../time; printf new > changed; touch -r ../time changed; rm removed");
  project.restart();
  await project.engine.warmUp();
  expect(sql(project, "SELECT * FROM copied").flat()).toEqual([project.path("changed")]);
  expect(sql(project, "SELECT path FROM baseline").flat()).toEqual(["changed", "same"].map(project.path));
});

test("several Tillers share a project's checkpoints, and each takes back only its own edits", async () => {
  const project = createProject();
  const places = { projectRoot: project.root, folder: project.folder };
  const work = async (name) => {
    const [checkpoints, ids] = [createCheckpoints(places), []];
    for (let n = 0; n < 10; n++) {
      const [path, after] = [project.path(`${name}${n}`), Buffer.from(`${n}`)];
      const command = await checkpoints.beforeCommand("true", new AbortController().signal);
      await command.finish(false);
      const write = await checkpoints.beforeWrite({ path, after });
      writeFileSync(path, after);
      await write.finish(false);
      ids.push(command.id, write.id);
    }
    return { checkpoints, ids };
  };
  const all = await Promise.all(["a", "b", "c"].map(work));
  for (const [index, { checkpoints, ids }] of all.entries()) {
    expect((await checkpoints.preview(ids)).cannotUndo).toEqual([expect.stringContaining("What `true` did outside")]);
    await checkpoints.revert(ids, { includesCommands: false, keep: [] });
    expect(readdirSync(project.root)).toHaveLength(20 - 10 * index);
  }
});

test("a cancel ends the wait for a checkpoint", async () => {
  const project = createProject();
  const checkpoints = createCheckpoints({ projectRoot: project.root, folder: project.folder });
  await expect(checkpoints.beforeCommand("true", AbortSignal.abort(new Error("cancelled")))).rejects.toThrow(
    "cancelled",
  );
  await (await checkpoints.beforeCommand("true", new AbortController().signal)).finish(false);
});

test("a command that a crash cut short is named", async () => {
  const project = createProject();
  await project.begin("beginCommand", "npm run\n  migrate");
  project.restart();
  expect((await project.preview()).cannotUndo).toContain(
    "The changes made by `npm run migrate` cannot be undone: Tiller was cut short",
  );
});

test("calls go on while nothing can be stored, a preview says so, and storing resumes", async () => {
  const project = createProject({ a: "old" });
  writeFileSync(project.folder, "in the way");
  await project.write("a", "new");
  await project.run("touch b");
  expect((await project.preview()).cannotUndo).toMatch(
    /^The changes of 2 calls cannot be undone: no checkpoint could be stored \(EEXIST/,
  );
  rmSync(project.folder);
  await project.run("touch c");
  project.restart();
  const { commands, cannotUndo } = await project.preview();
  expect(commands).toEqual(["delete c"]);
  expect(cannotUndo).toContain("The changes of 2 calls cannot be undone");
});

test("no file is changed unless the way back can be stored", async () => {
  const project = createProject({ a: "old" });
  await project.write("a", "new");
  sql(project, "CREATE TRIGGER full BEFORE INSERT ON sets BEGIN SELECT raise(FAIL, 'disk is full'); END");
  await expect(project.rewind()).rejects.toThrow(
    "No file was changed, since a way back cannot be stored: disk is full",
  );
  expect(project.read("a")).toBe("new");
});

test("damaged content is never written to a file", async () => {
  const project = createProject({ a: "old", bb: "older" });
  await project.write("a", "new");
  await project.write("bb", "new");
  sql(project, "UPDATE contents SET zstd = (SELECT zstd FROM contents WHERE rowid = 1) WHERE rowid = 3");
  await expect(project.rewind()).rejects.toThrow("bb. Its checkpoint is missing or damaged. No file was changed.");
  expect([project.read("a"), project.read("bb")]).toEqual(["new", "new"]);
});

test("a store of a newer format is left alone", async () => {
  const project = createProject({ a: "old" });
  await project.write("a", "new");
  sql(project, "PRAGMA user_version = 99");
  project.restart();
  await project.write("a", "newer");
  expect((await project.preview()).cannotUndo).toContain("has format 99, and this Tiller knows 1. Upgrade Tiller");
  expect(sql(project, "SELECT count(*) FROM sets")).toEqual([[1]]);
});

test("a full store drops its oldest checkpoints, and keeps the baseline", async () => {
  const project = createProject({ untouched: "first", a: "" }, { storeBytes: 1_000_000 });
  await project.engine.warmUp();
  const versions = Array.from({ length: 30 }, () => randomBytes(100_000).toString("latin1"));
  for (const version of versions) await project.write("a", version);
  await project.run("rm untouched");
  expect(sql(project, "SELECT sum(length(zstd)) FROM contents")[0][0]).toBeLessThan(1_000_000);
  const [, dropped] = (await project.preview()).cannotUndo.match(/changes of (\d+) calls .* dropped to make room/);
  expect(Number(dropped)).toBeLessThan(26);
  await project.rewind();
  expect([project.read("untouched"), versions.indexOf(project.read("a"))]).toEqual(["first", dropped - 1]);
});

test("files past the limits are named, and the smallest are kept", async () => {
  const files = { large: "x".repeat(200), medium: "x".repeat(90), small: "x".repeat(20) };
  const project = createProject(files, { fileBytes: 100, baselineBytes: 100 });
  await project.run("rm large medium small");
  const { commands, cannotUndo } = await project.preview();
  expect(commands).toEqual(["recreate small"]);
  expect(cannotUndo).toContain("Changes to large cannot be undone: files over 100 bytes are not kept.");
  expect(cannotUndo).toContain("Changes to medium cannot be undone: only the smallest files are kept, up to 100 bytes");
});

test("a command with too many changes keeps those to files that were there", async () => {
  const project = createProject({ y: "y", z: "z" }, { changes: 3 });
  await project.run("touch a b c d; echo more | tee -a y z");
  const { commands, cannotUndo } = await project.preview();
  expect(commands).toEqual([expect.stringMatching(/^delete/), "restore y", "restore z"]);
  expect(cannotUndo).toContain("it changed 6 files and folders, and only 3 are covered");
});

test("in a folder with too many files, nothing is copied and edits are still covered, until it shrinks", async () => {
  const project = createProject({}, { entries: 10 });
  project.user("mkdir many; touch many/{1..20}");
  await project.run("touch a");
  expect(sql(project, "SELECT * FROM contents")).toEqual([]);
  await project.write("b", "x");
  expect(await project.preview()).toMatchObject({
    edits: ["delete b"],
    commands: [],
    cannotUndo: expect.stringContaining("over 10 files and folders"),
  });

  project.user("echo many > .gitignore");
  setSystemTime(Date.now() + 61_000);
  defer(() => setSystemTime());
  await project.run("true");
  await project.engine.warmUp();
  setSystemTime();
  await project.run("touch c");
  expect((await project.preview()).commands).toEqual(["delete c"]);
});

test("a command does not wait for a scan beyond the limit", async () => {
  const project = createProject({}, { waitMs: 0 });
  await project.run("touch a");
  expect((await project.preview()).cannotUndo).toContain(
    "`touch a` cannot be undone: a scan of the project's files took over 0 s",
  );
});

test("a folder that holds Tiller's own data is not scanned", async () => {
  const { root, path } = createProject({ a: "" });
  const checkpoints = createCheckpoints({ projectRoot: root, folder: path(".local/share/tiller") });
  const { id, finish } = await checkpoints.beforeCommand("true", new AbortController().signal);
  await finish(false);
  expect((await checkpoints.preview([id])).cannotUndo[0]).toContain("holds Tiller's own data, as a home folder does");
});
