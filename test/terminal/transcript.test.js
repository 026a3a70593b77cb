import { expect, test } from "bun:test";
import { cellAt } from "../support/colours.js";
import { bash, liveText, read, write } from "../support/script.js";
import { KEYS, openTerminal, paste, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, TILLER } from "../support/world.js";

const CTRL_O = "\x0f";
const lines = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => `Line ${first + n}.`);
const topRow = (terminal) => terminal.screen().split("\n")[0];
const bar = (terminal) => terminal.screen().split("\n").at(-1);

async function startRun(world) {
  const terminal = await startTiller(world);
  await terminal.submit("go");
  await terminal.shows("Waiting for the model");
  return terminal;
}

async function openPager(terminal) {
  terminal.press(CTRL_O);
  await terminal.shows(" Transcript · ");
}

/** The pager, on a session whose last reply ends in "Over." */
async function pagerAfter(script, options) {
  const terminal = openTerminal(await createWorld({ script }), ["go", ...BYPASS], options);
  await terminal.shows("Over.");
  await openPager(terminal);
  await terminal.shows("Transcript · end");
  return terminal;
}

/** The text in reverse video, by row: the current hit. */
function currentHit({ emulator }) {
  const rows = Array.from({ length: emulator.rows }, (_, y) => {
    const line = emulator.buffer.active.getLine(y);
    const cells = Array.from({ length: emulator.cols }, (_, x) => line.getCell(x));
    const text = cells.map((cell) => (cell.isInverse() ? cell.getChars() : "")).join("");
    return { text, row: line.translateToString(true) };
  });
  return rows.filter(({ text }) => text);
}

const goesTo = (terminal, text) => terminal.until(() => currentHit(terminal)[0]?.row.includes(text), `hit ${text}`);

test("the transcript holds what the inline view leaves out: whole prompts, output, files and diffs", async () => {
  const script = [bash("seq -f 'out %g.' 30"), read("notes.txt"), write("new.txt", lines(1, 30).join("\n")), "Over."];
  const world = await createWorld({ script, files: { "notes.txt": "What the file holds\n" } });
  const terminal = openTerminal(world, [lines(101, 130).join("\n"), ...BYPASS], { rows: 120 });
  await terminal.shows("Over.");
  const leftOut = ["Line 130.", "out 1.", "What the file holds", "+ Line 30."];
  for (const text of leftOut) expect(terminal.history()).not.toContain(text);
  await openPager(terminal);
  for (const text of leftOut) expect(terminal.screen()).toContain(text);
});

test("keys scroll by the row and the page, and to both ends", async () => {
  const terminal = await pagerAfter([`${lines(1, 100).join("\n")}\nOver.`]);
  for (const [keys, top, position] of [
    ["k", "Line 78.", "at step 2 of 3, 99%"],
    ["b", "Line 57.", "at step 2 of 3, 78%"],
    [KEYS.down, "Line 58.", "at step 2 of 3, 79%"],
    ["gk", "", "top"],
    [KEYS.pageDown, "Line 19.", "at step 2 of 3, 41%"],
    ["Gj", "Line 79.", "end"],
  ]) {
    terminal.press(keys);
    await terminal.shows(`Transcript · ${position}`);
    expect(topRow(terminal)).toBe(top);
  }
  expect(terminal.output).not.toMatch(/\x1b\[([23]J|\d*;?\d*r)/);
});

test("it follows a reply while at the end, and otherwise stays put, through the reply's end too", async () => {
  const text = liveText();
  const terminal = await startRun(await createWorld({ script: [{ text }] }));
  await openPager(terminal);
  text.say(`${lines(1, 60).join("\n")}\n`);
  await terminal.shows(/Line 60\.\n Transcript · Running · end/);
  terminal.press("b");
  await terminal.hides("Line 60.");
  const top = topRow(terminal);
  text.say(lines(61, 120).join("\n"));
  text.end();
  await terminal.hides("Running");
  expect(topRow(terminal)).toBe(top);
  terminal.press("G");
  await terminal.shows("Line 120.");
});

test("the same text stays at the top when the window is resized", async () => {
  const words = Array.from({ length: 2000 }, (_, n) => `w${n}`);
  const terminal = await pagerAfter([`${words.join(" ")}\n\nOver.`], { columns: 120 });
  terminal.press("bb");
  await terminal.shows("at step 2");
  const before = terminal.screen();
  terminal.resize(60, 15);
  await terminal.shows(/Transcript.*esc close$/);
  expect(topRow(terminal).split(" ")).toContain(before.split(" ")[0]);
  terminal.resize(120, 24);
  await terminal.until(() => terminal.screen() === before);
});

test("a search goes to the nearest hit as it is typed, marks all, and steps both ways around the ends", async () => {
  const filler = lines(1, 40).join("\n");
  const terminal = await pagerAfter([
    bash("echo 'in output:' need''le"),
    `first Needle\n${filler}\nsecond needle\nthird needle\n${filler}\nOver.`,
  ]);
  terminal.press("/need");
  await goesTo(terminal, "third");
  expect(currentHit(terminal)[0].text).toBe("need");
  terminal.press(`le${KEYS.enter}`);
  await terminal.shows("n next");
  expect([0, 7, 12].map((offset) => cellAt(terminal, "second needle", offset).isUnderlined)).toEqual([
    false,
    true,
    true,
  ]);

  for (const [keys, hit, wraps] of [
    ["n", "in output", true],
    ["n", "first", false],
    ["nn", "third", false],
    ["NNN", "in output", false],
    ["N", "third", true],
  ]) {
    terminal.press(keys);
    await goesTo(terminal, hit);
    expect(bar(terminal).includes("wrapped around")).toBe(wraps);
  }
  terminal.press("/Needle");
  await goesTo(terminal, "first");
});

test("a query is plain text, and Esc closes the search, which gives the view back, before the pager", async () => {
  const terminal = await pagerAfter([`q (a.*b\n${lines(1, 60).join("\n")}\nOver.`]);
  terminal.press("/q (a.*b");
  await goesTo(terminal, "q (a.*b");
  terminal.press("x");
  await terminal.shows("no match");
  terminal.press("\x7f");
  await goesTo(terminal, "q (a.*b");
  terminal.press(KEYS.escape);
  await terminal.shows("Transcript · end");
  terminal.press(KEYS.escape);
  await terminal.ready();
});

test("a search finds text that a wrap has split, and does not join words of separate lines", async () => {
  const script = [
    bash(`echo ${"-".repeat(32)}out''put`),
    write("a.txt", `${"-".repeat(32)}changed\n`),
    `${"word ".repeat(6)}**across** lines\n\n${"漢".repeat(19)}字形\n\nup\nhill\n\nOver.`,
  ];
  const terminal = await pagerAfter(script, { columns: 40 });
  for (const [query, pieces] of [
    ["-output", ["-outp", "ut"]],
    ["changed", ["c", "hanged"]],
    ["word across lines", ["word across", "lines"]],
    ["字形", ["字", "形"]],
  ]) {
    terminal.press(`/${paste(query)}`);
    await terminal.until(() => currentHit(terminal).length > 1, query);
    expect(currentHit(terminal).map(({ text }) => text)).toEqual(pieces);
    terminal.press(KEYS.escape);
    await terminal.shows("Transcript");
  }
  terminal.press("/uphill");
  await terminal.shows("no match");
});

test("a question that comes meanwhile is announced, takes no keys, and is asked on closing", async () => {
  const text = liveText();
  const world = await createWorld({ script: [{ text, ...write("a.txt", "new") }, "Over."] });
  const terminal = await startRun(world);
  await openPager(terminal);
  text.end();
  await terminal.shows("A question waits");
  terminal.press("3nq");
  await terminal.answer("a.txt", "1");
  await terminal.shows("Over.");
  expect(world.read("a.txt")).toBe("new");
});

test("scrollback survives, and each line is inline once, though it streamed and was resized behind the pager", async () => {
  const text = liveText();
  const world = await createWorld({ script: [{ text, ...bash("echo ran''once") }, "Over."] });
  const command = ["sh", "-c", 'seq 500; exec "$0" "$@"', TILLER, "go", ...BYPASS];
  const terminal = openTerminal(world, [], { command, columns: 120 });
  text.say(`${lines(1, 30).join("\n")}\nLine 31`);
  await terminal.shows("Line 31");
  await terminal.type("my draft");
  await openPager(terminal);
  terminal.resize(60, 12);
  text.say(`.\n${lines(32, 60).join("\n")}\n`);
  await terminal.shows("Line 60.");
  terminal.press(CTRL_O);
  await terminal.shows(/Line 60\..*my draft/s);
  await openPager(terminal);
  terminal.resize(120, 30);
  text.end();
  await terminal.shows("Over.");
  terminal.press("q");
  await terminal.shows(/Over\..*my draft/s);

  expect(terminal.history().split("\n").slice(0, 500).map(Number)).toEqual(lines(1, 500).map((_, n) => n + 1));
  expect(terminal.history().match(/Line \d+\.?/g)).toEqual(lines(1, 60));
  for (const once of ["❯ go", "ranonce", "Over.", "my draft", "test/scripted"]) expect(terminal.count(once)).toBe(1);
});

test("ending Tiller from inside the pager gives back the normal screen, with the reply on it", async () => {
  const text = liveText();
  const terminal = await startRun(await createWorld({ script: [{ text }] }));
  await openPager(terminal);
  text.say("Said meanwhile");
  await terminal.shows("Said meanwhile");
  terminal.child.kill("SIGTERM");
  await terminal.child.exited;
  await terminal.shows("Resume with");
  expect(terminal.emulator.buffer.active.type).toBe("normal");
  expect(terminal.count("Said meanwhile")).toBe(1);
  const modes = Object.fromEntries(terminal.output.matchAll(/\x1b\[\?(\d+)([hl])/g).map(([, mode, to]) => [mode, to]));
  expect(modes).toMatchObject({ 25: "h", 1007: "l", 1049: "l", 2004: "l" });
  expect(terminal.output.split("\x1b[>1u")).toHaveLength(terminal.output.split("\x1b[<u").length);
});

test("a search goes on through the smallest windows", async () => {
  const terminal = await pagerAfter([bash("echo 漢字"), "漢字\n\n| a | b |\n|-|-|\n| 漢 | c |\n\nOver."]);
  terminal.press("/漢");
  await goesTo(terminal, "漢");
  for (const [columns, rows] of [
    [1, 1],
    [2, 2],
    [7, 3],
  ]) {
    const written = terminal.output.length;
    terminal.resize(columns, rows);
    terminal.press(KEYS.down);
    await terminal.until(() => terminal.output.length > written);
  }
  terminal.resize(80, 24);
  await terminal.shows(/Over\..*\/漢/s);
});
