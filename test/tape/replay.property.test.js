/**
 * However a recorded session is delivered, a front end ends up showing the same. An update is late when others overtake
 * it. The state allows any order at all. The screen, whose finished lines cannot be taken back, has one exception: text
 * that is overtaken by a later part of its own reply, or that overtakes the start of its run.
 */
import { expect, test } from "bun:test";
import xterm from "@xterm/headless";
import * as fc from "fast-check";
import { TranscriptPrinter } from "../../src/frontends/tui/transcript-printer.ts";
import { DEFAULT_PREFERENCES } from "../../src/protocol/preferences.ts";
import { reduce } from "../../src/protocol/reduce.ts";
import { EMPTY_STATE, entriesAfter } from "../../src/protocol/state.ts";
import { textFrom } from "../../src/protocol/streamed-text.ts";
import { stack } from "../../src/term/frame.ts";
import { InlineSurface } from "../../src/term/inline-surface.ts";
import { createTheme } from "../../src/term/theme.ts";
import { bash, edit, read, together } from "../support/script.js";
import { record, updatesOn } from "./support.js";

const ANSWER = `# Mended

The sum was **off by one**, which is why the totals of long lists came out too small in every report. 你好 😀

- first
  - nested \`code\`
- second

| File | Lines |
| ---- | ----: |
| sum.js | 1 |

\`\`\`js
const sum = (a, b) => a + b;
\`\`\`

> That is all.`;

const FILES = { "sum.js": "const sum = (a, b) => a - b;\n", "notes.md": "notes\n" };

const SESSIONS = {
  "thinking, parallel calls and Markdown": [
    (inPieces) => [
      {
        thinking: inPieces("Both files matter.\n\nI will read them before I change anything at all in either.", 9),
        text: inPieces("Looking at\nthe files.", 5),
        ...together(read("sum.js"), read("notes.md"), bash("seq 30")),
      },
      edit("sum.js", "a - b", "a + b"),
      { text: inPieces(ANSWER, 11) },
    ],
    { protocol: "anthropic", files: FILES },
  ],
  "a broken reply, a refusal and a failure": [
    (inPieces) => [
      { text: inPieces("This line is whole.\n\nThis one never en", 6), ending: "drop" },
      { text: inPieces("Again, then.", 4), ...together(bash("rm sum.js"), read("none.md")) },
      { status: 400, error: "No more" },
    ],
    { files: FILES, args: [] },
  ],
};

const SIZE = { columns: 80, rows: 24 };
const RUNS = { seed: 1, numRuns: 40 };

const rarely = (arbitrary, otherwise) => fc.oneof({ weight: 4, arbitrary: fc.constant(otherwise) }, arbitrary);
const sizes = fc.record({ columns: fc.integer({ min: 60, max: 120 }), rows: fc.integer({ min: 16, max: 40 }) });

/** What befalls each update: how many may overtake it, when it comes again, and whether a frame is drawn after it. */
const fates = ({ length }, mostLate, resizes = fc.constant(undefined)) =>
  fc.array(
    fc.record({
      late: rarely(fc.nat(mostLate), 0),
      again: rarely(fc.nat(length), undefined),
      draws: fc.boolean(),
      size: rarely(resizes, undefined),
    }),
    { minLength: length, maxLength: length },
  );

function deliver(updates, fate, mustPrecede = () => false) {
  const deliveries = updates.flatMap((update, index) => {
    const { late, again, ...frame } = fate[index];
    const barrier = updates.findIndex((later, at) => at > index && mustPrecede(update, later));
    const turn = Math.min(index + late + 0.5, barrier < 0 ? Infinity : barrier);
    return [{ update, turn, ...frame }, ...(again === undefined ? [] : [{ update, turn: turn + again }])];
  });
  return deliveries.sort((a, b) => a.turn - b.turn);
}

function exception(update, later) {
  if (later.type !== "delta") return false;
  return update.type === "delta"
    ? later.item === update.item && later.part > update.part
    : update.type === "run_started";
}

async function show(deliveries) {
  const emulator = new xterm.Terminal({ cols: SIZE.columns, rows: SIZE.rows, allowProposedApi: true });
  const [printer, surface, theme] = [
    new TranscriptPrinter(EMPTY_STATE),
    new InlineSurface(),
    createTheme("dark", "16"),
  ];
  let [state, size, unwritten] = [EMPTY_STATE, SIZE, ""];
  const flush = () => new Promise((resolve) => emulator.write(unwritten, resolve)).then(() => (unwritten = ""));
  function draw() {
    const { columns: width, rows: height } = size;
    const look = { theme, width, height, cwd: state.cwd, now: 0, preferences: DEFAULT_PREFERENCES, keyFor: () => "" };
    const finished = printer.advance(state, look);
    const editor = { rows: ["editor"], caret: { row: 0, column: 6 } };
    unwritten += surface.draw(finished, stack(printer.live(state, look), editor), size);
  }
  for (const delivery of deliveries) {
    state = reduce(state, delivery.update);
    if (delivery.size) {
      await flush();
      size = delivery.size;
      emulator.resize(size.columns, size.rows);
    }
    if (delivery.draws || delivery.size) draw();
  }
  draw();
  await flush();
  const buffer = emulator.buffer.active;
  const rows = Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y).translateToString().trimEnd());
  return { state, text: rows.join("\n").trimEnd() };
}

/** Where lines wrap depends on the width at the time, and so does the number of margins. */
const unwrapped = (text) => text.replace(/[\s┊│]/g, "");

test.each(Object.keys(SESSIONS))("a tape of %s ends the same, however it is delivered", async (name) => {
  const updates = await updatesOn((await record(...SESSIONS[name])).tape);
  const atOnce = await show(updates.map((update) => ({ update })));
  expect(updates.filter((update) => update.type === "delta").length).toBeGreaterThan(8);
  expect(atOnce.text).toMatch(/That is all|No more/);

  const inAnyOrder = fc.property(fates(updates, updates.length), (fate) => {
    const delivered = deliver(updates, fate).map(({ update }) => update);
    expect(delivered.reduce(reduce, EMPTY_STATE)).toEqual(atOnce.state);
  });
  fc.assert(inAnyOrder, { ...RUNS, numRuns: 200 });

  const inOneWindow = fc.asyncProperty(fates(updates, 12), async (fate) => {
    expect(await show(deliver(updates, fate, exception))).toEqual(atOnce);
  });
  await fc.assert(inOneWindow, RUNS);

  const withResizes = fc.asyncProperty(fates(updates, 12, sizes), async (fate) => {
    const { state, text } = await show(deliver(updates, fate, exception));
    expect(state).toEqual(atOnce.state);
    expect(unwrapped(text)).toBe(unwrapped(atOnce.text));
  });
  await fc.assert(withResizes, RUNS);
});

const event = (seq, body) => ({ seq, parent: seq - 1, at: 0, ...body });
const delta = (offset, text) => ({ type: "delta", item: "reply", part: 0, kind: "text", offset, text });
const STREAMING = [
  event(1, { type: "run_started", runId: "run" }),
  event(2, { type: "reply_started", replyId: "reply", origin: "" }),
];

test("text goes on as soon as the piece that it overtook arrives", () => {
  const state = [STREAMING[0], delta(2, "c"), STREAMING[1], delta(1, "b"), delta(0, "a")].reduce(reduce, EMPTY_STATE);
  expect(textFrom(state.reply.parts[0].text)).toBe("abc");
});

test("what never arrives is waited for only so long", () => {
  const deltas = Array.from({ length: 1000 }, (_, index) => delta(index + 1, "x"));
  const events = Array.from({ length: 300 }, (_, index) => event(index + 4, { type: "model_told", text: "" }));
  const waiting = [...STREAMING, ...deltas].reduce(reduce, EMPTY_STATE);
  expect(waiting.early).toHaveLength(256);
  const state = events.reduce(reduce, waiting);
  expect(state.seq).toBe(303);
  expect(entriesAfter(state.transcript, 0)).toEqual([
    { kind: "notice", text: expect.stringContaining("never arrived") },
  ]);
});
