import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { breakAt, clip, widthOf, wrap } from "../../src/term/text.ts";
import { createTheme } from "../../src/term/theme.ts";

const { bold, faint, accent } = createTheme("terminal", "16");
const link = (text) => `\x1b]8;;https://example.com/a b\x1b\\${text}\x1b]8;;\x1b\\`;
const FAMILY = "👨‍👩‍👧";

test("widths are cells of graphemes, without escape codes", () => {
  expect(["abc", "漢", "✅", FAMILY, "e\u0301", link(bold("ab"))].map(widthOf)).toEqual([3, 2, 2, 2, 1, 2]);
});

test("clip marks a cut with an ellipsis and closes the style", () => {
  expect(clip("hello", 5)).toBe("hello");
  expect(clip("hello world", 5)).toBe("hell…");
  expect(clip(bold("hello world"), 5)).toBe(bold("hell…"));
  expect([4, 3, 2, 1, 0, -1].map((width) => clip("漢漢漢", width))).toEqual(["漢…", "漢…", "…", "…", "", ""]);
});

test("wrap breaks between words, and within those that are too long", () => {
  expect(wrap("hello world foo bar", 11)).toEqual(["hello world", "foo bar"]);
  expect(wrap("a abcdefghijkl b", 5)).toEqual(["a", "abcde", "fghij", "kl b"]);
});

test("wrap keeps newlines, indentation and inner spaces", () => {
  expect(wrap("  one  two three\n\n    four\n", 10)).toEqual(["  one  two", "three", "", "    four", ""]);
  expect(wrap("  abcdefg", 7)).toEqual(["  abcde", "fg"]);
  expect(wrap("          deep", 7)).toEqual(["deep"]);
  expect(wrap("", 7)).toEqual([""]);
});

test("wrap breaks Chinese between characters, but not before a stop", () => {
  expect(wrap("ab 超时设置需要", 8)).toEqual(["ab 超时", "设置需要"]);
  expect(wrap("一起调整。好", 8)).toEqual(["一起调", "整。好"]);
});

test("wrapping advances by whole graphemes in a window narrower than they are", () => {
  for (const layOut of [wrap, breakAt]) {
    expect(layOut(`漢✅${FAMILY}e\u0301x`, 1)).toEqual(["漢", "✅", FAMILY, "e\u0301", "x"]);
    expect(layOut("ab", 0)).toEqual(["a", "b"]);
  }
});

test("each row opens and closes its own styles and link", () => {
  expect(wrap(bold(accent("one two\nthree")), 5)).toEqual(["one", "two", "three"].map((word) => bold(accent(word))));
  expect(wrap(`${link("one two")} three`, 5)).toEqual([link("one"), link("two"), "three"]);
  expect(wrap(`${faint("one")} two`, 3)).toEqual([faint("one"), "two"]);
  expect(breakAt("\x1b[1;38;5;2mab\x1b[0mc", 1)).toEqual([
    "\x1b[1m\x1b[38;5;2ma\x1b[39m\x1b[22m",
    "\x1b[1m\x1b[38;5;2mb\x1b[39m\x1b[22m",
    "c",
  ]);
});

test("breakAt cuts at the column and keeps every space", () => {
  expect(breakAt("ab cd  ef", 3)).toEqual(["ab ", "cd ", " ef"]);
  expect(breakAt("a漢漢", 4)).toEqual(["a漢", "漢"]);
});

test("a word of a million characters is kept whole", () => {
  for (const word of ["x".repeat(1e6), "é".repeat(1e6)]) expect(wrap(word, 80).join("") === word).toBe(true);
});

test("any text fits any width, and loses nothing but spaces", () => {
  const atom = fc.constantFrom("a", "word", " ", "   ", "漢", "。", "（", "✅", FAMILY, "🇩🇪", "❤️", "e\u0301", "क्षि");
  const styled = fc.tuple(atom, fc.constantFrom(String, bold, accent, link)).map(([text, paint]) => paint(text));
  const visible = (text) => Bun.stripANSI(text).replaceAll(" ", "");
  const property = fc.property(
    fc.array(styled, { size: "medium" }),
    fc.integer({ min: 2, max: 20 }),
    (parts, width) => {
      const text = parts.join("");
      const rows = [...wrap(text, width), ...breakAt(text, width), clip(text, width)];
      expect(rows.filter((row) => widthOf(row) > width)).toEqual([]);
      expect(visible(wrap(text, width).join(""))).toBe(visible(text));
      expect(Bun.stripANSI(breakAt(text, width).join(""))).toBe(Bun.stripANSI(text));
      expect(clip(text, width).includes("…")).toBe(widthOf(text) > width);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
