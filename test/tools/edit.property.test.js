import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { edit, read } from "../support/script.js";
import { put, scratchFolder } from "../support/world.js";
import { bytes, toolsIn, utf16be, utf16le } from "./calls.js";

const ASCII = ["a", "b = 1", "$&", "\\", "{", " ", "\t", "\rc"];
const UNICODE = [...ASCII, "é", "“", "😀", "😁", "\uFFFD", "中"];
/** Latin-1, GBK, Shift-JIS, and UTF-8 that is whole or cut short. */
const LEGACY = [...ASCII, "\xe9", "\xd6\xd0", "\x95\x5c", "\x82\xa0", "\xc3\xa9", "\xf0\x9f"];

const ENCODINGS = [
  { start: "", encode: Buffer.from, inFile: UNICODE, inEdit: UNICODE },
  { start: "\uFEFF", encode: Buffer.from, inFile: UNICODE, inEdit: UNICODE },
  { start: "\uFEFF", encode: utf16le, inFile: [...UNICODE, "\uD800"], inEdit: UNICODE },
  { start: "\uFEFF", encode: utf16be, inFile: [...UNICODE, "\uDC00 "], inEdit: UNICODE },
  { start: "\xe9\n", encode: bytes, inFile: LEGACY, inEdit: ASCII },
];

const joined = (pieces, maxLength) => fc.array(fc.constantFrom(...pieces), { maxLength }).map((each) => each.join(""));
const lineEnd = fc.constantFrom("\n", "\r\n");
const line = (pieces) => fc.record({ depth: fc.nat(3), text: joined(pieces, 4), end: lineEnd });

/** A file in three parts. Each line of the middle one has a mark, so that it matches in one place only. */
const cases = fc.constantFrom(...ENCODINGS).chain((encoding) =>
  fc.record({
    encoding: fc.constant(encoding),
    above: joined([...encoding.inFile, "\n", "\r\n"], 20),
    middle: fc.array(
      fc.record({ old: line(encoding.inEdit), added: fc.option(line(encoding.inEdit)), isKept: fc.boolean() }),
      { minLength: 1, maxLength: 4 },
    ),
    below: joined([...encoding.inFile, "\n", "\r\n"], 20),
  }),
);

/** `indent` is what the model writes for one tab of the file. */
async function check({ encoding, above, middle, below }, { folder, indent, margins }) {
  const { encode } = encoding;
  const spell = ({ depth, text }, mark, unit) => `${unit.repeat(depth + 1)}<${mark}${text}>`;
  const oldLines = (unit) => middle.map(({ old }, index) => spell(old, `old${index}`, unit));
  const newLines = (unit) => [
    ...middle.flatMap(({ old, added, isKept }, index) => [
      ...(isKept ? [spell(old, `old${index}`, unit)] : []),
      ...(added ? [spell(added, `new${index}`, unit)] : []),
    ]),
    spell(middle[0].old, "last", unit),
  ];
  const ends = middle.map(({ old }, index) => (index < middle.length - 1 ? old.end : ""));
  const head = encode(encoding.start + above + margins[0]);
  const tail = encode(margins[1] + below);
  const match = encode(
    oldLines("\t")
      .map((text, index) => text + ends[index])
      .join(""),
  );

  const path = put(join(folder, "file"), Buffer.concat([head, match, tail]));
  const tools = toolsIn(folder);
  await tools.run(read(path));
  const { text } = await tools.run(edit(path, oldLines(indent).join("\n"), newLines(indent).join("\n")));
  expect(text.includes("whitespace ignored")).toBe(indent !== "\t");

  const after = readFileSync(path);
  expect(after.subarray(0, head.length)).toEqual(head);
  expect(after.subarray(after.length - tail.length)).toEqual(tail);
  const written = after.subarray(head.length, after.length - tail.length).toHex();
  const eitherEnd = `(${encode("\r").toHex()})?${encode("\n").toHex()}`;
  expect(written).toMatch(
    new RegExp(
      `^${newLines("\t")
        .map((each) => encode(each).toHex())
        .join(eitherEnd)}$`,
    ),
  );
}

test.each([
  ["an exact", "\t", fc.tuple(fc.constantFrom("x ", "\n", "\r\n"), fc.constantFrom("", "\n", "\r\n"))],
  ["a loose", "    ", fc.tuple(lineEnd, lineEnd)],
])("%s edit writes the new text and changes no byte outside its match", async (_, indent, margins) => {
  const folder = scratchFolder();
  const property = fc.asyncProperty(cases, margins, (each, margins) => check(each, { folder, indent, margins }));
  await fc.assert(property, { seed: 20261231, numRuns: 300 });
});
