import { expect, test } from "bun:test";
import { appendFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { addToHistory, loadHistory } from "../../src/workspace/history.ts";
import { random } from "../support/made-up-secrets.js";
import { put, ROOT, scratchFolder } from "../support/world.js";

const scratchPlaces = () => ({ dataFolder: join(scratchFolder(), "data"), projectRoot: "/project" });
const filesOf = ({ dataFolder }) => [...new Bun.Glob("history/*/*").scanSync({ cwd: dataFolder, absolute: true })];

test("history is newest first, without repeats, for one project and its owner alone", async () => {
  const places = scratchPlaces();
  expect(await loadHistory(places)).toEqual([]);
  for (const text of ["one", "two\nlines 你好", "three", "one"])
    expect(await addToHistory(places, text, [])).toBe(true);
  expect(await loadHistory(places)).toEqual(["one", "three", "two\nlines 你好"]);
  expect(await loadHistory({ ...places, projectRoot: "/another" })).toEqual([]);
  expect([places.dataFolder, ...filesOf(places)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("what starts with a space, holds a secret, is blank or is huge never reaches the disk", async () => {
  const places = scratchPlaces();
  for (const text of [" private", `use ghp_${random(36)}`, "it is plainwords", "\n", "x".repeat(200_000)]) {
    expect(await addToHistory(places, text, ["plainwords"])).toBe(false);
  }
  expect(readdirSync(join(places.dataFolder, ".."))).toEqual([]);
});

test("a torn line costs only itself", async () => {
  const places = scratchPlaces();
  await addToHistory(places, "before", []);
  appendFileSync(filesOf(places)[0], '\n42\n"torn in the mi');
  await addToHistory(places, "after", []);
  expect(await loadHistory(places)).toEqual(["after", "before"]);
});

test("a folder that cannot be written only means that nothing is kept", async () => {
  const places = scratchPlaces();
  put(places.dataFolder, "a file");
  expect(await addToHistory(places, "lost", [])).toBe(false);
  expect(await loadHistory(places)).toEqual([]);
});

test("old entries make room for new ones", async () => {
  const places = scratchPlaces();
  for (let index = 0; index < 40; index++) await addToHistory(places, `${index} ${"x".repeat(90_000)}`, []);
  expect(filesOf(places).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThan(1_200_000);
  const kept = (await loadHistory(places)).map((text) => Number.parseInt(text, 10));
  expect(kept.slice(0, 6)).toEqual([39, 38, 37, 36, 35, 34]);
});

test("processes that write at once, past the end of a file, lose nothing of each other's", async () => {
  const places = scratchPlaces();
  const writers = ["a", "b", "c"].map((name) => {
    const script = `
      const { addToHistory } = await import(${JSON.stringify(join(ROOT, "src/workspace/history.ts"))});
      for (let index = 0; index < 200; index++) await addToHistory(${JSON.stringify(places)}, "${name}".repeat(1200) + index, []);`;
    return Bun.spawn([process.execPath, "--eval", script], { env: { HOME: scratchFolder() } }).exited;
  });
  expect(await Promise.all(writers)).toEqual([0, 0, 0]);
  expect(filesOf(places)).toHaveLength(2);
  expect(await loadHistory(places)).toHaveLength(600);
});
