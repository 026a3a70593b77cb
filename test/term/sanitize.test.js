import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { reveal, Sanitizer, sanitize } from "../../src/term/sanitize.ts";

test.each([
  ["screen and cursor commands", "\x1b[?1049h\x1b[2Ax\x1b[1;31my\x1b[2 q", "xy"],
  ["titles, links and clipboard writes", "a\x1b]0;title\x07b\x1b]8;;http://x\x1b\\c\x1b]52;c;aGk=\x9cd", "abcd"],
  ["device and application strings", "a\x1bPq#0\x1b\\b\x1b_Gf=1\x1b\\c", "abc"],
  ["short escapes", "a\x1bcb\x1b(0c\x1b7d", "abcd"],
  ["control characters", "a\0\x07\b\x7f\x85\x9d\x9b2Jb", "ab"],
  ["bidi overrides", "a\u202eb\u2066c\u2069", "abc"],
])("%s are dropped", (_name, text, expected) => {
  expect(sanitize(text)).toBe(expected);
});

test("line ends become LF, tabs reach the next stop and broken pairs are replaced", () => {
  expect(sanitize("a\r\nb\rc\r\x1b[K\nd\u2028e")).toBe("a\nb\nc\nd\ne");
  expect(sanitize("\ta\tbcd\te\nab\tc")).toBe("    a   bcd e\nab  c");
  expect(sanitize("\udc00 👨‍👩‍👧 \ud83d.")).toBe("\ufffd 👨‍👩‍👧 \ufffd.");
});

test("a string that is never terminated does not swallow what follows", () => {
  expect(sanitize("a\x1b]0;title\nb")).toBe("a\nb");
  expect(sanitize(`\x1bP${"x".repeat(5000)} end`)).toEndWith("x end");
});

test("text is passed on as soon as it is known to be text", () => {
  const sanitizer = new Sanitizer();
  const chunks = ["a\x1b", "[?10", "49hb\r", "\nc\ud83d", "\ude00"];
  expect(chunks.map((chunk) => sanitizer.push(chunk))).toEqual(["a", "", "b\n", "c", "😀"]);
});

test("any chunks give the same safe text as the whole", () => {
  const atoms = [..."\x1b\x1b[]P_\\\x07\x9b\x9c\r\n\t1;m x漢\u202e", "\ud83d", "\ude00", "y".repeat(2047)];
  const chunk = fc.string({ unit: fc.constantFrom(...atoms), maxLength: 4 });
  const property = fc.property(fc.array(chunk, { maxLength: 30, size: "max" }), (chunks) => {
    const sanitizer = new Sanitizer();
    const streamed = chunks.map((text) => sanitizer.push(text)).join("");
    expect(streamed).toBe(sanitize(chunks.join("")));
    expect(streamed).not.toMatch(/(?!\n)[\p{Cc}\p{Cs}\u202e]/u);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("reveal shows what would be hidden, and drops nothing", () => {
  expect(reveal("ls\x1b[2K\rrm\n\tx")).toBe("ls␛[2K␍rm\n    x");
  expect(reveal("a\u202eb\u200bc\u00a0d\x9b\u{e0041}\ud800")).toBe(
    "a<U+202E>b<U+200B>c<U+00A0>d<U+009B><U+E0041><U+D800>",
  );
  expect(reveal("漢 ❤️ 👨‍👩‍👧 a\u200db\ufe0f")).toBe("漢 ❤️ 👨‍👩‍👧 a<U+200D>b<U+FE0F>");
});
