import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { redact, redactJson } from "../../src/core/secrets.ts";
import { Redactor } from "../../src/tape/redactor.ts";
import { PRIVATE_KEY, random } from "../support/made-up-secrets.js";

const KNOWN = 'plain"words\\';
const TOKEN = `ghp_${random(36)}`;
const SECRETS = [TOKEN, KNOWN, PRIVATE_KEY, `password=${random(12)}`, `https://me:${random(12)}@host.test`];
const FILLERS = ["\n", "some words", "😀", "long ".repeat(500), "line\n".repeat(3500)];

const delta = (kind, offset, text) => ({ type: "delta", item: "item", part: 0, kind, offset, text });

test("wherever a stream is cut, it comes out as the whole text would, each piece with its own time and place", () => {
  const texts = fc.array(fc.constantFrom(...SECRETS, ...FILLERS), { minLength: 1, maxLength: 8 });
  const lengths = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 900 })), {
    minLength: 9,
  });
  fc.assert(
    fc.property(texts, lengths, fc.constantFrom("text", "output", "call"), (pieces, cuts, kind) => {
      const whole = kind === "call" ? JSON.stringify({ content: pieces.join(" ") }) : pieces.join(" ");
      const safe = (kind === "call" ? redactJson : redact)(whole, [KNOWN]);
      const [redactor, written, expected] = [new Redactor([KNOWN]), [], []];
      for (let [ms, offset] = [0, 0]; offset < whole.length; offset += cuts[ms++ % cuts.length]) {
        const end = offset + cuts[ms % cuts.length];
        written.push(...redactor.push({ ms, update: delta(kind, offset, whole.slice(offset, end)) }));
        expected.push({ ms, update: delta(kind, offset, safe.slice(offset, end)) });
      }
      expect(written.concat(redactor.end())).toEqual(expected);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("only the end of an unfinished line is held back", () => {
  const redactor = new Redactor([]);
  const push = (offset, text) => redactor.push({ ms: 0, update: delta("text", offset, text) }).length;
  expect([push(0, "one"), push(3, " two\n"), push(8, "three")]).toEqual([0, 2, 0]);
  const written = Array.from({ length: 100 }, (_, index) => push(13 + index * 1000, "x".repeat(1000)));
  expect(written.reduce((sum, count) => sum + count)).toBeGreaterThan(95);
});

test("output that skips ahead into the middle of a secret does not show the rest of it", () => {
  const update = delta("output", 9000, `${TOKEN.slice(4)}\nnext\n`);
  expect(new Redactor([]).push({ ms: 0, update })[0].update.text).toBe(`${"•".repeat(36)}\nnext\n`);
});
