import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { diffRows } from "../../src/frontends/tui/diff-view.ts";
import { entryRows } from "../../src/frontends/tui/entry-view.ts";
import { TranscriptPrinter } from "../../src/frontends/tui/transcript-printer.ts";
import { DEFAULT_PREFERENCES } from "../../src/protocol/preferences.ts";
import { reduce } from "../../src/protocol/reduce.ts";
import { EMPTY_STATE, entriesAfter } from "../../src/protocol/state.ts";
import { reveal } from "../../src/term/sanitize.ts";
import { widthOf } from "../../src/term/text.ts";
import { createTheme } from "../../src/term/theme.ts";
import { bash, call, liveText, read, together, write } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld } from "../support/world.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const UNTIL_RELEASED = "until [ -e released ]; do sleep 0.02; done";

const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join("");

async function begin(setup, options) {
  const world = await createWorld(setup);
  const terminal = await startTiller(world, BYPASS, options);
  await terminal.submit("go");
  return { world, terminal };
}

const lookOf = (width, theme = createTheme("dark", "truecolor")) => {
  return { theme, width, height: 40, cwd: "/p", now: 0, preferences: DEFAULT_PREFERENCES, keyFor: () => "ctrl+o" };
};

test("long code is copied as it was written, at the first column and with no break or padding", async () => {
  const code = `curl ${"--header x ".repeat(14)}end \\\n  --silent`;
  const { terminal } = await begin({
    script: [`1. Run:\n\n   \`\`\`sh\n${code.replace(/^/gm, "   ")}\n   \`\`\`\n\nDone.`],
  });
  await terminal.shows("Done.");
  await terminal.hides("to stop");
  expect(terminal.history()).toContain(`\n${code}\n`);
});

test("a call has a row while its arguments stream, even if its file is named last", async () => {
  const args = `{"content":"${"x".repeat(30_000)}","file_path":"big.t`;
  const { terminal } = await begin({ script: [{ ...call("write", args), ending: "hang" }] });
  await terminal.shows("○ Write big.t · 30 kB");
});

test("a running command shows its latest lines, counts the others, and then says how long it took", async () => {
  const { world, terminal } = await begin({
    script: [together(bash(`seq 30; ${UNTIL_RELEASED}`), bash("true")), "Done."],
  });
  await terminal.shows(/● Bash seq 30.* · \d+s\n {2}│ … 25 earlier lines · ctrl\+o\n {2}│ 26\n.*│ 30\n\n○ Bash true/s);
  world.write("released", "");
  await terminal.shows(/✓ Bash seq 30.* · \d+s\n {2}│ … 25 earlier lines.*Done\./s);
});

test("a flood is not given an exact count that it may exceed", async () => {
  const { terminal } = await begin({ script: [bash(`seq 100000; ${UNTIL_RELEASED}`)] });
  await terminal.shows(/│ … at least \d+ earlier lines.*│ 100000\n/s);
  terminal.press(KEYS.escape);
  await terminal.shows("Cancelled");
});

test("a progress bar takes one row, while it runs and after", async () => {
  const command = String.raw`printf 'start\r\n'; printf '%s%%\r' $(seq 100); ${UNTIL_RELEASED}`;
  const { world, terminal } = await begin({ script: [bash(command), "Done."] });
  await terminal.shows(/\n {2}│ start\n {2}│ 100%\n\n/);
  world.write("released", "");
  await terminal.shows(/\n {2}│ start\n {2}│ 100%\n\nDone\./);
});

test("reads fold into one row across steps, until something else happens", async () => {
  const text = liveText();
  const script = [together(read("a"), read("b")), read("c"), read("missing"), read("a"), { text }];
  const { terminal } = await begin({ script, files: { a: "1\n", b: "2\n", c: "3\n" } });
  await terminal.shows(/✓ Read a, b, c · 3 files\n✗ Read missing\n.*✓ Read a · 1 line/s);
  text.say("Done.");
  text.end();
  await terminal.shows(/✓ Read a · 1 line\n\nDone\./);
  expect(terminal.count("Read ")).toBe(3);
});

test("a long diff says how many of its lines are left out", async () => {
  const { terminal } = await begin({ script: [write("new.txt", numbered(50)), "Done."] });
  await terminal.shows(/✓ Write new.txt · \+50\n +1 \+ line 1\n.* 10 \+ line 10\n {2}… 40 more lines · ctrl\+o/s);
});

test("every row of thinking is set apart without colour, and thinking can be hidden", async () => {
  const script = [{ thinking: `# Plan\n\n${"ponder ".repeat(15)}\n\n\`\`\`\nsketch\n\`\`\``, text: "The answer." }];
  const { terminal } = await begin({ script, env: { NO_COLOR: "1" } });
  await terminal.shows("The answer.");
  expect(terminal.screen()).toMatch(/go\n\n┊ Thinking\n┊ Plan\n(┊.*\n)+\nThe answer\./);

  const hidden = await begin({ script, config: { ui: { showThinking: false } } });
  await hidden.terminal.shows(/go\n\nThe answer\./);
  expect(hidden.terminal.output).not.toContain("ponder");
});

test("the user's own command is shown once, with more of its output, and says when it is private", async () => {
  const terminal = await startTiller(await createWorld());
  await terminal.submit("!!seq 12");
  await terminal.shows(/\$ seq 12\n {2}Private.*\n✓ Bash · 12 lines\n {2}│ 1\n/);
  expect(terminal.count("seq 12")).toBe(1);
});

test("lines of a reply that broke off are disowned", async () => {
  const { terminal } = await begin({ script: [{ text: "First try.\n\nMore\n", ending: "eof" }, "Second try."] });
  await terminal.shows(/First try\.\n\n■ The reply above broke off.*Second try\./s);
});

test.each([
  ["kitty", { env: { TERM: "xterm-kitty" } }, /\x1b_Ga=T,f=100,q=2,c=20,m=0;(iVBOR[^\x1b]+)\x1b\\/g],
  ["iTerm2", { env: { TERM_PROGRAM: "iTerm.app" } }, /\x1b\]1337;File=inline=1;size=\d+;width=20:(iVBOR[^\x07]+)\x07/g],
  ["tmux in kitty", { env: { TERM: "xterm-kitty", TMUX: "on" } }, undefined],
  ["kitty with images off", { env: { TERM: "xterm-kitty" }, config: { ui: { images: false } } }, undefined],
])("in %s, a photo that was read is named, and drawn if it can be", async (_, setup, picture) => {
  const photo = await new Bun.Image(Buffer.from(PIXEL, "base64")).resize(180, 90).jpeg().bytes();
  const { terminal } = await begin({ ...setup, files: { "a.jpg": photo }, script: [read("a.jpg"), "Red."] });
  await terminal.shows(/✓ Read a.jpg · image, 180×90\n {2}\[JPEG image, \d+ (bytes|kB)\].*Red\./s);
  const sent = [...terminal.output.matchAll(picture ?? /\x1b_G|\x1b\]1337/g)];
  const sizes = await Promise.all(sent.map(([, png]) => new Bun.Image(Buffer.from(png, "base64")).metadata()));
  expect(sizes).toMatchObject(picture ? [{ width: 180, height: 90, format: "png" }] : []);
});

test("nested calls sit under their parent, live and finished, and a long run says how long it took", () => {
  const callOf = (id, name, args) => ({ type: "call", id, name, input: JSON.stringify(args) });
  const ended = (callId) => ({ type: "call_ended", callId, result: { status: "ok", content: [] } });
  const [printer, look] = [new TranscriptPrinter(EMPTY_STATE), lookOf(80)];
  let state = EMPTY_STATE;
  const after = (at, ...events) => {
    for (const event of events) state = reduce(state, { ...event, at, seq: state.seq + 1 });
    return [...printer.advance(state, look), "live:", ...printer.live(state, look)].map(Bun.stripANSI);
  };
  const opening = after(
    0,
    { type: "run_started", runId: "run" },
    { type: "reply_ended", replyId: "r", stop: "complete", parts: [callOf("a", "agent", {}), callOf("z", "glob", {})] },
    { type: "calls_added", parentId: "a", calls: [callOf("b", "grep", { pattern: "x" })] },
    ended("b"),
  );
  expect(opening).toEqual(["live:", "", "○ Agent", "  ✓ Grep x", "○ Glob"]);
  const closing = after(65_000, ended("a"), ended("z"), { type: "run_ended", runId: "run", outcome: "completed" });
  expect(closing).toEqual(["", "✓ Agent", "  ✓ Grep x", "✓ Glob", "", "Done in 1m 5s", "live:"]);
});

test("in full, every entry is whole and fits the width", async () => {
  const command = `cat long.txt # ${"z".repeat(150)}\ntrue`;
  const world = await createWorld({
    script: [
      bash(command),
      read("long.txt"),
      write("copy.txt", numbered(60)),
      `\`\`\`\n${numbered(60)}${"z".repeat(150)}\n\`\`\``,
    ],
    files: { "long.txt": numbered(60) },
  });
  const { events } = await world.prompt(numbered(60));
  const entries = entriesAfter(events.reduce(reduce, { ...EMPTY_STATE, seq: events[0].seq - 1 }).transcript, 0);
  const rowsAt = (width) => entries.flatMap((entry) => entryRows(entry, lookOf(width), { isFull: true }));
  const text = Bun.stripANSI(rowsAt(40).join("\n"));
  expect([text.match(/line \d+/g).length, text.match(/z/g).length]).toEqual([5 * 60, 2 * 150]);
  for (const width of [12, 40]) expect(rowsAt(width).filter((row) => widthOf(row) > width)).toEqual([]);
});

test("a diff loses no character to colours, marks or wrapping", () => {
  const unit = fc.constantFrom(
    "if",
    "x",
    " ",
    "\t",
    '"',
    "/*",
    "*/",
    "漢",
    "é",
    "👨‍👩‍👧",
    "\x1b[31m",
    "\u202e",
    "\r",
    "<&",
  );
  const line = fc.tuple(fc.constantFrom("+", "-", " "), fc.string({ unit, maxLength: 14 }));
  const property = fc.property(fc.array(line, { maxLength: 8 }), fc.integer({ min: 12, max: 60 }), (lines, width) => {
    const hunks = [{ oldStart: 10, newStart: 10, lines: lines.map((each) => each.join("")) }];
    const rows = [...diffRows({ path: "a.js", isNew: false, hunks }, lookOf(width))];
    expect(rows.filter((row) => widthOf(row) > width)).toEqual([]);
    expect(rows.map((row) => Bun.stripANSI(row).slice(6)).join("")).toBe(
      lines.map(([, text]) => reveal(text)).join(""),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("changed words are marked, unless the line was rewritten", () => {
  const mark = (text) => `‹${text}›`;
  const look = lookOf(80, { ...createTheme("auto", "none"), addedWords: mark, removedWords: mark });
  const lines = ["-let total = price;", "-old text", "+let sum = price + tax;", "+something else entirely"];
  const rows = diffRows({ path: "a.txt", isNew: false, hunks: [{ oldStart: 1, newStart: 1, lines }] }, look);
  expect([...rows]).toEqual([
    " 1 - let ‹total› = price;",
    " 2 - old text",
    " 1 + let ‹sum› = price ‹+ tax›;",
    " 2 + something else entirely",
  ]);
});
