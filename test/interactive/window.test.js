import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { bash, liveText } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { createWorld, put } from "../support/world.js";

const GHOSTTY = { TERM_PROGRAM: "ghostty", TERM_PROGRAM_VERSION: "1.3.0" };
const sequences = (terminal, pattern) => Array.from(terminal.output.matchAll(pattern), ([, body]) => body);
const notifications = (terminal) => sequences(terminal, /\x1b\]9;Tiller: ([^\x07]*)/g);

test("the title, progress and notifications follow the run, and are taken back on leaving", async () => {
  const world = await createWorld({
    script: [bash("touch a"), "Answered."],
    config: { ui: { notifyAfterSeconds: 0 } },
  });
  const terminal = await startTiller(world, [], { env: GHOSTTY });
  await terminal.submit("go");
  await terminal.answer("touch a", "1");
  await terminal.shows("Answered.");
  await terminal.ready();
  terminal.press(KEYS.ctrlD);
  await terminal.shows("Resume with");
  await terminal.until(() => terminal.output.includes("\x1b[23;2t"));

  const titles = sequences(terminal, /\x1b\]2;([^\x07]*)/g);
  expect([titles[0], ...titles.slice(-2)]).toEqual(["Tiller · project", "Tiller · project", ""]);
  expect(titles).toContain("Tiller · project (waiting for you)");
  expect(sequences(terminal, /\x1b\]9;4;(\d)/g).join("")).toMatch(/^3?43?0$/);
  expect(notifications(terminal)).toEqual(["Run this command?", "Done"]);
});

test.each([
  ["the user is looking", {}, "\x1b[I"],
  ["they are turned off", { notifications: false }, ""],
])("there are no notifications when %s", async (_, ui, keys) => {
  const world = await createWorld({ script: [bash("touch a")], config: { ui } });
  const terminal = await startTiller(world, [], { env: GHOSTTY });
  terminal.press(keys);
  await terminal.submit("go");
  await terminal.shows("esc to refuse");
  expect(notifications(terminal)).toEqual([]);
});

test("an unknown terminal gets a bell and no progress, and a short run is not announced", async () => {
  const world = await createWorld({ script: [bash("touch a"), "Answered."] });
  const terminal = await startTiller(world);
  let bells = 0;
  terminal.emulator.onBell(() => bells++);
  await terminal.submit("go");
  await terminal.answer("touch a", "1");
  await terminal.shows("Answered.");
  await terminal.ready();
  expect([bells, terminal.output.includes("\x1b]9;")]).toEqual([1, false]);
});

test("a tmux without extended keys gets a hint", async () => {
  const world = await createWorld();
  chmodSync(put(join(world.root, "bin/tmux"), "#!/bin/sh\necho off\n"), 0o755);
  const terminal = await startTiller(world, [], {
    env: { TMUX: "stand-in", PATH: `${world.root}/bin:${world.env.PATH}` },
  });
  await terminal.shows("extended-keys on");
});

test("through resizes in mid-stream, each word appears exactly once and nothing is replayed", async () => {
  const text = liveText();
  const world = await createWorld({ script: [{ text }] });
  const terminal = await startTiller(world, [], { columns: 120 });
  await terminal.submit("go");
  const words = [];
  for (const [columns, rows] of [
    [60, 24],
    [120, 24],
    [120, 12],
    [120, 30],
    [45, 20],
  ]) {
    for (const ending of [".\n\n", ".\n\n", ""]) {
      const more = Array.from({ length: 30 }, (_, n) => `w${words.length + n}x`);
      words.push(...more);
      text.say(` ${more.join(" ")}${ending}`);
    }
    await terminal.shows(words.at(-1));
    terminal.resize(columns, rows);
    await terminal.type(`${columns}/${rows} `);
  }
  text.end();
  await terminal.hides("to stop");
  expect(terminal.history().match(/w\d+x/g)).toEqual(words);
  expect(["❯ go", "test/scripted", "60/24"].map(terminal.count)).toEqual([1, 1, 1]);
});
