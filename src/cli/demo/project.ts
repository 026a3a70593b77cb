/** The demo's project: one function with one bug, and a test that finds it. */

export const BUGGY_LINES = "  const share = Math.round(cents / people);\n  return Array(people).fill(share);";

export const MENDED_LINES =
  "  const share = Math.floor(cents / people);\n" +
  "  const leftOver = cents % people;\n" +
  "  return Array.from({ length: people }, (_, index) => share + (index < leftOver ? 1 : 0));";

export const PROJECT_FILES = {
  "package.json": '{ "name": "split-the-bill", "type": "module" }\n',
  "src/bill.js": `/** Splits a bill, in cents, as evenly as it can be split. */
export function splitBill(cents, people) {
${BUGGY_LINES}
}
`,
  "src/bill.test.js": `import { expect, test } from "bun:test";
import { splitBill } from "./bill.js";

test("an even bill splits evenly", () => {
  expect(splitBill(9000, 3)).toEqual([3000, 3000, 3000]);
});

test("no cent goes missing", () => {
  expect(splitBill(10000, 3)).toEqual([3334, 3333, 3333]);
});
`,
};
