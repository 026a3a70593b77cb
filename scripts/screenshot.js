/**
 * Makes the README's picture from the real program, on a pseudo-terminal and against a scripted model.
 * Usage: scripts/bun scripts/screenshot.js [dark|light] [FILE]
 */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { tellBackground } from "../test/support/colours.js";
import { bash, edit, read, together } from "../test/support/script.js";
import { openTerminal } from "../test/support/terminal.js";
import { cleanUp, createWorld, put, ROOT } from "../test/support/world.js";
import { screenSvg } from "./screenshot-svg.js";

const palette = (colours) => `${colours} ${colours}`.split(" ");
const TERMINALS = {
  dark: {
    background: "#14161b",
    text: "#dde1e8",
    palette: palette("#14161b #f47f85 #8fd19a #e6c37c #82b4f7 #c6a3f5 #62cbd0 #dde1e8"),
  },
  light: {
    background: "#fdfdfc",
    text: "#22262d",
    palette: palette("#22262d #c22b3a #1a7538 #8a6100 #1c60c7 #7d45c4 #06727e #c9ccd1"),
  },
};

const ROUNDED = "  const share = Math.round(cents / people);\n  return guests.map(() => share);";
const FLOORED =
  "  const share = Math.floor(cents / people);\n" +
  "  const extra = cents % people;\n" +
  "  return guests.map((_, seat) => share + (seat < extra ? 1 : 0));";

const FILES = {
  "src/bill.ts": `/** Splits a bill, in cents, as evenly as it can be split. */
export function splitBill(cents: number, guests: string[]): number[] {
  const people = guests.length;
${ROUNDED}
}
`,
  "src/bill.test.ts": `import { expect, test } from "bun:test";
import { splitBill } from "./bill.ts";

test("no cent goes missing", () => {
  expect(splitBill(10000, ["seat 1", "seat 2", "seat 3"])).toEqual([3334, 3333, 3333]);
});
`,
};

const SCRIPT = [
  {
    thinking: "A missing cent sounds like each share being rounded by itself.",
    ...together(read("src/bill.ts"), read("src/bill.test.ts")),
  },
  edit("src/bill.ts", ROUNDED, FLOORED),
  bash("bun test"),
  {
    text: `Fixed. \`splitBill\` now **rounds down**, then hands out the cents that are left over:

| $100.00 among three | Seat 1 | Seat 2 | Seat 3 | Total |
|:--|--:|--:|--:|--:|
| Before | 33.33 | 33.33 | 33.33 | 99.99 |
| After | 33.34 | 33.33 | 33.33 | **100.00** |
`,
    usage: { input: 4200, output: 310 },
  },
];

const [side = "dark", file = join(ROOT, "docs/screenshot.svg")] = process.argv.slice(2);
const colours = TERMINALS[side];
if (!colours) throw new Error(`Expected dark or light, not ${side}`);

const world = await createWorld({ script: SCRIPT, env: { COLORTERM: "truecolor" } });
symlinkSync(process.execPath, join(world.root, "bun"));
world.env.PATH = `${world.root}:${world.env.PATH}`;
const cwd = join(world.home, "split-the-bill");
for (const [path, content] of Object.entries(FILES)) put(join(cwd, path), content);
const terminal = openTerminal(world, ["--permission-mode", "acceptEdits"], { columns: 96, rows: 48, cwd });
try {
  tellBackground(terminal, colours.background);
  await terminal.ready();
  await terminal.submit("A cent goes missing when three people split a bill. Find out why, and fix it.");
  await terminal.answer("bun test", "1");
  await terminal.shows(/1 pass.*└/s);
  await terminal.hides("to stop");
  await Bun.write(file, screenSvg(terminal.emulator, colours));
} finally {
  await cleanUp();
}
