import { expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { bash, write } from "../support/script.js";
import { KEYS, openTerminal, startTiller } from "../support/terminal.js";
import { createWorld } from "../support/world.js";
import { linesOf, record } from "./support.js";

const recordWork = () =>
  record((inPieces) => [
    { text: inPieces("Starting.\n\nNow.", 11), ...bash("echo made | tee by-command") },
    write("by-tool", "text\n"),
    { text: inPieces("All done.", 3) },
  ]);

/** Rewrites a tape with `pauseMs` more before the first update that `isNext` picks. */
async function addPause(tape, pauseMs, isNext) {
  const [header, ...lines] = linesOf(readFileSync(tape, "utf8"));
  for (const line of lines.slice(lines.findIndex(({ update }) => isNext(update)))) {
    line.ms += pauseMs;
    line.update.at &&= line.update.at + pauseMs;
  }
  await Bun.write(tape, [header, ...lines].map((line) => JSON.stringify(line)).join("\n"));
}

test("a replay prints what the run printed, with no tool, model, config or store", async () => {
  const { world, tape, printed } = await recordWork();
  for (const path of ["by-command", "by-tool", world.home]) rmSync(world.path(path), { recursive: true });
  const replay = (...args) => world.run(["replay", tape, ...args]);

  expect(await replay("-p")).toEqual({ stdout: "All done.\n", stderr: "", code: 0 });
  expect(await replay()).toEqual(await replay("-p"));
  expect(JSON.parse((await replay("--output-format", "json")).stdout)).toEqual(printed.at(-1));
  const timeless = (lines) => lines.map(({ at: _, ...rest }) => rest);
  expect(timeless(linesOf((await replay("--output-format", "stream-json")).stdout))).toEqual(timeless(printed));

  expect(["by-command", "by-tool", world.database].filter((path) => existsSync(world.path(path)))).toEqual([]);
  expect(world.model.requests).toHaveLength(3);
});

test("the terminal shows a replay to its end, with long waits shortened and durations as they were", async () => {
  const { world, tape } = await recordWork();
  await addPause(tape, 3_600_000, ({ type }) => type === "call_ended");
  const terminal = openTerminal(world, ["replay", tape, "--speed", "10"]);
  expect(await terminal.child.exited).toBe(0);
  await terminal.shows("Done in");
  expect(terminal.history()).toMatch(
    /This is a replay.*❯ go.*Starting\..*echo made.*by-tool.*All done\.\s+Done in (1h|60m)/s,
  );
  expect(terminal.history()).not.toContain("Resume");
});

test("a replay refuses a prompt and keeps it, and Esc skips to the end", async () => {
  const { world, tape } = await recordWork();
  await addPause(tape, 60_000, ({ type }) => type === "call_ended");
  const terminal = openTerminal(world, ["replay", tape, "--speed", "0.05"]);
  await terminal.shows("echo made");
  await terminal.submit("do more");
  await terminal.shows("nothing can be sent");
  expect(terminal.history()).not.toContain("All done.");
  terminal.press(KEYS.escape);
  await terminal.shows("All done.");
  await terminal.shows(/Not sent:\s+do more/);
  expect(await terminal.child.exited).toBe(0);
});

test("a recorded question is shown and not waited for, in each front end", async () => {
  const world = await createWorld({ script: [bash("touch asked"), "Touched."] });
  const recording = await startTiller(world, ["--record", "asked.tape"]);
  await recording.submit("go");
  await recording.answer("touch asked", "1");
  await recording.shows("Touched.");
  recording.press(KEYS.ctrlD);
  await recording.child.exited;
  rmSync(world.path("asked"));

  const terminals = [[], ["--fullscreen"], ["--plain"]].map((args) =>
    openTerminal(world, ["replay", "asked.tape", ...args]),
  );
  for (const terminal of terminals) {
    expect(await terminal.child.exited).toBe(0);
    await terminal.shows("Touched.");
    expect(terminal.output).toContain("Run this command?");
  }
  expect(terminals[2].history()).toContain("Answer: Touched.");
  expect(await world.run(["replay", "asked.tape"])).toEqual({ stdout: "Touched.\n", stderr: "", code: 0 });
  expect(existsSync(world.path("asked"))).toBe(false);
});

test("damaged and cut lines are named, and the rest plays", async () => {
  const { world, tape } = await recordWork();
  const lines = readFileSync(tape, "utf8").trimEnd().split("\n");
  const damaged = lines.findIndex((line) => line.includes("call_started"));
  const delta = lines.findIndex((line) => line.includes('"delta"'));
  lines[damaged] = "\0garbage";
  lines[delta] = lines[delta].replace('"part":0', '"part":1e9');
  world.write("damaged.tape", `\uFEFF${lines.join("\r\n").slice(0, -10)}`);
  const { stdout, stderr, code } = await world.run(["replay", "damaged.tape", "--output-format", "json"]);
  expect(stderr).toContain(
    `3 lines of damaged.tape are damaged or cut off (${delta + 1}, ${damaged + 1}, ${lines.length})`,
  );
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 1, outcome: "interrupted", text: "All done." });
});

test("what cannot be played is refused with the reason", async () => {
  const header = (version) => `${JSON.stringify({ type: "tiller-tape", version, sessionId: "id" })}\n`;
  const world = await createWorld({ files: { empty: "", null: "null\n", newer: header(2), huge: header(1) } });
  truncateSync(world.path("huge"), 101e6);
  Bun.spawnSync(["mkfifo", world.path("pipe")]);
  const refusals = [
    [["none"], "there is no such file"],
    [["empty"], "not the header of a tape"],
    [["null"], "not the header of a tape"],
    [["pipe"], "not a regular file"],
    [["newer"], "a tape of version 2"],
    [["huge"], "over the limit of 100 MB"],
    [["newer", "--speed", "fast"], "must be 0, or a number"],
    [[], "See tiller replay --help"],
  ];
  for (const [args, reason] of refusals) {
    expect(await world.run(["replay", ...args])).toEqual({
      stdout: "",
      stderr: expect.stringContaining(reason),
      code: 2,
    });
  }
});
