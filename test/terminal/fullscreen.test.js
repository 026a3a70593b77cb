import { expect, test } from "bun:test";
import { cellAt } from "../support/colours.js";
import { bash, edit, liveText, read, together, write } from "../support/script.js";
import { KEYS, openTerminal, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, TILLER } from "../support/world.js";

const FULLSCREEN = ["--fullscreen", ...BYPASS];
const [PAGE_UP, WHEEL_UP, CTRL_END] = ["\x1b[5~", "\x1b[<64;5;5M", "\x1b[1;5F"];
const lines = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => `Line ${first + n}.`);
const linesIn = (text) => text.match(/Line \d+\./g);

const FILES = { "a.js": "const a = 1;\n", "b.js": "const b = 2;\n" };
const work = () => [
  together(read("a.js"), read("b.js")),
  edit("a.js", "1", "11"),
  write("docs/new.md", "one\ntwo\n"),
  together(bash("true"), bash("seq 9")),
  { text: "## Result\n\n- It works\n\nOver.", usage: { input: 15_000, cacheRead: 5000, output: 2000 } },
];

async function afterWork(args, options, config) {
  const terminal = await startTiller(await createWorld({ script: work(), files: FILES, config }), args, options);
  await terminal.submit("go");
  await terminal.shows("Over.");
  await terminal.hides("to stop");
  return terminal;
}

test("the transcript reads as it does inline, between a header and the editor at the window's foot", async () => {
  const [inline, full] = await Promise.all([BYPASS, FULLSCREEN].map((args) => afterWork(args, { rows: 50 })));
  const transcriptOf = (terminal) => /❯ go.*Over\./s.exec(terminal.screen())[0].replace(/ · \d+s/g, "");
  expect(transcriptOf(full)).toBe(transcriptOf(inline));
  const rows = full.screen().split("\n");
  expect(rows[0]).toMatch(/^ Tiller .*project +ctrl\+o transcript$/);
  expect(rows[49]).toContain("test/scripted");
  await full.type("next");
  expect(full.screen().split("\n")[full.cursor().row].indexOf("next") + 4).toBe(full.cursor().column);
});

test("a wide window has a sidebar of usage and changed files, which a row's shade stays out of", async () => {
  const options = { columns: 120, rows: 50, env: { COLORTERM: "truecolor" } };
  const terminal = await afterWork(BYPASS, options, { ui: { fullscreen: true, theme: "dark" } });
  const sidebar = terminal.screen().replace(/^.{0,87}/gm, "");
  expect(sidebar).toMatch(/│ Context +22k of 200k\n.*│ Changes +2 files\n│ a\.js +\+1 −1\n│ docs\/new\.md +\+2\n/s);
  const shades = [0, 85, 86, 119].map((offset) => cellAt(terminal, "❯ go", offset).shade);
  expect(shades).toEqual([expect.any(String), shades[0], undefined, undefined]);
  terminal.resize(80, 50);
  await terminal.hides("Changes");
});

test("it follows the end until it is scrolled, and then stays put and says that there is more", async () => {
  const text = liveText();
  const terminal = openTerminal(await createWorld({ script: [{ text }] }), ["go", ...FULLSCREEN]);
  text.say(`${lines(1, 60).join("\n")}\n`);
  await terminal.shows("Line 60.");
  const [first] = linesIn(terminal.screen());
  terminal.press(WHEEL_UP);
  await terminal.shows("More below");
  expect(linesIn(terminal.screen())[1]).toBe(first);
  terminal.press(PAGE_UP);
  await terminal.hides("Line 55.");
  const [top] = linesIn(terminal.screen());
  text.say(lines(61, 120).join("\n"));
  text.end();
  await terminal.hides("to stop");
  await terminal.type("typing");
  expect(linesIn(terminal.screen())[0]).toBe(top);
  terminal.press(CTRL_END);
  await terminal.shows("Line 120.");
  expect(terminal.screen()).not.toContain("More below");
});

test("a key writes only its own row", async () => {
  const terminal = await afterWork(FULLSCREEN, { columns: 120 });
  await terminal.type("abc");
  const written = terminal.output.length;
  terminal.press("d");
  await terminal.shows("abcd");
  const rows = terminal.output.slice(written).match(/\x1b\[\d+H/g);
  expect(new Set(rows)).toEqual(new Set([`\x1b[${terminal.cursor().row + 1}H`]));
});

test("questions, the pager and a new session work in it", async () => {
  const world = await createWorld({ script: [write("a.txt", "new"), "Over."] });
  const terminal = openTerminal(world, ["go", "--fullscreen"], { columns: 120 });
  await terminal.answer("a.txt", "1");
  await terminal.shows("Over.");
  terminal.press("\x0f");
  await terminal.shows("Transcript · end");
  terminal.press("q");
  await terminal.shows("1 file");
  await terminal.submit("/clear");
  await terminal.shows("None yet");
  expect(terminal.screen()).not.toContain("Over.");
});

test("switching mid-reply and leaving put each line into the scrollback once, under the user's own", async () => {
  const text = liveText();
  const world = await createWorld({ script: [{ text }] });
  const terminal = openTerminal(world, [], { command: ["sh", "-c", 'seq 500; exec "$0" go', TILLER] });
  for (const [index, screen] of ["alternate", "normal", "alternate"].entries()) {
    text.say(`${lines(30 * index + 1, 30 * index + 30).join("\n")}\n`);
    await terminal.shows(`Line ${30 * index + 30}.`);
    await terminal.submit("/fullscreen");
    await terminal.until(() => terminal.emulator.buffer.active.type === screen);
    if (screen === "alternate") terminal.resize(60 + 30 * index, 20 + 5 * index);
  }
  text.say("Line 91.");
  text.end();
  await terminal.shows("Line 91.");
  terminal.press(KEYS.ctrlD);
  await terminal.shows("Resume with");

  expect(terminal.history().split("\n").slice(0, 500).map(Number)).toEqual(lines(1, 500).map((_, n) => n + 1));
  expect(linesIn(terminal.history())).toEqual(lines(1, 91));
  expect(terminal.emulator.buffer.active.type).toBe("normal");
  expect(terminal.emulator.modes.mouseTrackingMode).toBe("none");
  expect(terminal.output).not.toMatch(/\x1b\[([23]J|\d*;?\d*r)/);
});

test("the smallest windows keep the editor working", async () => {
  const terminal = await afterWork(FULLSCREEN);
  for (const [columns, rows] of [
    [1, 1],
    [120, 2],
    [7, 7],
    [120, 9],
  ]) {
    const written = terminal.output.length;
    terminal.resize(columns, rows);
    terminal.press(`${PAGE_UP}x`);
    await terminal.until(() => terminal.output.length > written);
  }
  terminal.resize(80, 24);
  await terminal.shows(/Tiller.*xxxx/s);
});
