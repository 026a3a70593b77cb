import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fuzzyRank, fuzzyScorer, matchedPositions, nearest } from "../../src/protocol/fuzzy.ts";

const rank = (query, items) => fuzzyRank(query, items, (item) => item);
const marked = (query, text) => {
  const positions = matchedPositions(query, text);
  return text.replace(/./gs, (letter, at) => (positions.includes(at) ? `[${letter}]` : letter)).replaceAll("][", "");
};
const RUNS = { seed: 1, numRuns: 2000 };
const texts = (maxLength) => fc.string({ unit: fc.constantFrom(..."abAB/-.İ"), maxLength });

test("a prefix comes first, then a word's start, a run, and scattered letters", () => {
  const best = ["theme", "dark-theme", "anthem", "atxhxe"];
  expect(rank("the", [...best.toReversed(), "help"])).toEqual(best);
});

test("initials find words and humps, in any case", () => {
  expect(rank("FB", ["offbeat", "foo_bar", "fooBar"])).toEqual(["fooBar", "foo_bar", "offbeat"]);
});

test("the shorter of two equal matches wins, and an empty query keeps the order", () => {
  expect(rank("se", ["settings", "session"])).toEqual(["session", "settings"]);
  expect(rank(" ", ["settings", "session"])).toEqual(["settings", "session"]);
});

test("the words of a query match in any order", () => {
  expect(rank("test user", ["user.js", "user.test.js", "test.js"])).toEqual(["user.test.js"]);
});

test("the marked letters are those of the best match, not the first", () => {
  expect(marked("app", "a/pipe/app.ts")).toBe("a/pipe/[app].ts");
  expect(marked("tp", "transcript-printer")).toBe("[t]ranscript-[p]rinter");
  expect(marked("x", "İİ.x")).toBe("İİ.[x]");
  expect(marked("a z", "abc")).toBe("abc");
});

test("a text matches just when it holds the letters in order, and the positions spell them", () => {
  const lower = (text) => text.replaceAll("İ", "i").toLowerCase();
  fc.assert(
    fc.property(texts(4), texts(12), (query, text) => {
      const holds = new RegExp([...lower(query)].map(RegExp.escape).join(".*")).test(lower(text));
      expect(rank(query, [text])).toEqual(holds ? [text] : []);
      const spelt = matchedPositions(query, text).map((at) => text[at]);
      expect(lower(spelt.join(""))).toBe(holds ? lower(query) : "");
    }),
    RUNS,
  );
});

test("a text is never passed over for a score that it reaches", () => {
  fc.assert(
    fc.property(texts(3), texts(2), texts(12), (first, second, text) => {
      const scoreOf = fuzzyScorer(`${first} ${second}`);
      expect(scoreOf(text, 0, scoreOf(text, 0))).toBe(scoreOf(text, 0));
    }),
    RUNS,
  );
});

test.each([
  ["hlep", "help"],
  ["modle", "model"],
  ["setings", "settings"],
  ["EXITT", "exit"],
  ["sesion", "session"],
  ["deploy", undefined],
  ["x".repeat(100_000), undefined],
])("the nearest word to a slip (%#)", (word, meant) => {
  expect(nearest(word, ["help", "model", "settings", "session", "exit", "diff"])).toBe(meant);
});
