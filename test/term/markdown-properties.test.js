import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { MarkdownStream } from "../../src/term/markdown/stream.ts";
import { widthOf } from "../../src/term/text.ts";
import { createTheme } from "../../src/term/theme.ts";

const theme = createTheme("terminal", "16");
const RUNS = { seed: 1, numRuns: 300 };

/** Each `W` becomes a word of its own: one character, so that no wrapping can split it. */
const FRAGMENTS = [
  ...["W", "W", " W ", " ", "  ", "\t", "\n", "\n", "\n", "\n\n", "\r\n", "😀", "。", "\\", "<W>", "&amp;"],
  ...[
    "\n# ",
    "\n- ",
    "\n  - ",
    "\n1. ",
    "\n- [x] ",
    "\n> ",
    "> ",
    "\n    ",
    "\n---\n",
    "\n===\n",
    "\n```\n",
    "\n```js\n",
  ],
  ...["|", "\n| W | W |\n|:-|-:|\n", "| W | W | W |\n", "<br>", "*", "**", "_", "~~", "`", "/*"],
  ...["[", "]", "](", ")", '[W](https://a.b/W "W")', "![W](W)", "https://a.b/W"],
  ...["some words ".repeat(30), "x".repeat(2100)],
  ...[
    "\x1b[2J",
    "\x1b[41m",
    "\x1b]8;;evil\x07",
    "\x9b2J",
    "\x07",
    "\u202e",
    "&#27;[41m",
    "&#x9b;",
    "[a](http://a/&#7;)",
  ],
];
const WORD = /[\u4e00-\u9fff]/g;
const OWN_CODES = /\x1b\[(?:[1-49]|2[2-49]|3[1-69])m|\x1b\]8;;(?:https?:[!-~]+)?\x1b\\/g;

const documents = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 60, size: "max" }).map((fragments) => {
  let next = 0x4e00;
  return fragments.join("").replaceAll("W", () => String.fromCharCode(next++));
});
const windows = fc.record({ width: fc.constantFrom(80, 30, 7, 1), maxRows: fc.constantFrom(3, 20) });

function renderWhole(text, window) {
  const stream = new MarkdownStream({ ...window, theme });
  return stream.push(text).concat(stream.end());
}

test("any chunks give the same lines as the whole text, and previews fit the window", () => {
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 400 })), { minLength: 1 });
  const property = fc.property(documents, windows, sizes, (text, window, chunkSizes) => {
    const stream = new MarkdownStream({ ...window, theme });
    const lines = [];
    for (let start = 0, count = 0; start < text.length; count++) {
      const end = start + chunkSizes[count % chunkSizes.length];
      lines.push(...stream.push(text.slice(start, end)));
      if (count < 40) expect(stream.tail().filter((row) => widthOf(row) > window.width)).toEqual([]);
      start = end;
    }
    expect(lines.concat(stream.end())).toEqual(renderWhole(text, window));
  });
  fc.assert(property, RUNS);
});

test("no word is lost, and no escape code of the source survives", () => {
  const property = fc.property(documents, windows, (text, window) => {
    const shown = renderWhole(text, window).map((line) => line.replace(OWN_CODES, ""));
    expect(shown.join("")).not.toMatch(/[\p{Cc}\p{Cs}\u202e\ufdd0-\ufdef]/u);
    expect(new Set(shown.join("").match(WORD))).toEqual(new Set(text.match(WORD)));
  });
  fc.assert(property, RUNS);
});

test("all but code fits the window, with single blank lines and none at either end", () => {
  const property = fc.property(documents, fc.integer({ min: 2, max: 80 }), (text, width) => {
    const lines = renderWhole(text, { width, maxRows: 5 }).map((line) => Bun.stripANSI(line));
    const prose = lines.join("\n").replace(/^╭.*?^╰─$/gms, "C");
    expect(prose.split("\n").filter((line) => widthOf(line) > width)).toEqual([]);
    expect(prose).not.toMatch(/^\n|\n\n\n|\n$/);
  });
  fc.assert(property, RUNS);
});

test.each([
  ["fence", "```js\n", "a = `${\n"],
  ["line of code", "```js\n", "a "],
  ["table", "x|y\n-|-\n", "a|b\n"],
  ["cell", "x|y\n-|-\n|", "a "],
  ["list", "", "- a\n"],
  ["paragraph", "", "*a\n"],
  ["word", "", "a"],
  ["nest of quotes and lists", "", "> - a"],
  ["nest of markers", "> - ".repeat(5000), "a"],
  ["nest of emphasis", "", `${"*a ".repeat(300)}${"a* ".repeat(300)}`],
  ["nest of links", "", "![a[a]("],
])("a huge %s loses nothing and keeps the preview short", (_shape, start, unit) => {
  const text = start + unit.repeat(50_000 / unit.length);
  const stream = new MarkdownStream({ width: 80, maxRows: 20, theme });
  const lines = stream.push(text);
  expect(stream.tail().length).toBeLessThan(60);
  expect(lines.concat(stream.end()).join("").split("a").length).toBe(text.split("a").length);
});
