import { describe, expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bash, call, edit, read } from "../support/script.js";
import { startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, PROTOCOLS, ROOT } from "../support/world.js";

/** A published package that ships its own tests, which need only Node. */
const PACKAGE = join(ROOT, "node_modules/@fastify/error");
const [RIGHT, WRONG] = ["code = code.toUpperCase()", "code = code.toLowerCase()"];

/** Each step goes on only from what the last one really returned. */
const after = (pattern, next) => (request) => {
  const found = request.results.at(-1).match(pattern);
  return found ? { thinking: "Next.", ...next(...found) } : `Expected ${pattern}, got ${request.results.at(-1)}`;
};

const script = [
  bash("node --test"),
  after(/fail [1-9]/, () => call("grep", { pattern: "code\\.toLowerCase" })),
  after(/\S*index\.js/, (path) => read(path)),
  after(/code = code\.toLowerCase\(\)/, (line) => edit("index.js", line, RIGHT)),
  bash("node --test"),
  after(/fail 0/, () => ({ text: "All tests pass." })),
];

async function brokenPackage(protocol) {
  const world = await createWorld({ protocol, script });
  cpSync(PACKAGE, world.project, { recursive: true });
  world.write("index.js", world.read("index.js").replace(RIGHT, WRONG));
  return world;
}

const expectMended = (world) => expect(world.read("index.js")).toBe(readFileSync(join(PACKAGE, "index.js"), "utf8"));

describe.each(PROTOCOLS)("a bug in a real package is found, mended and tested over %s", (protocol) => {
  test("with -p", async () => {
    const world = await brokenPackage(protocol);
    expect(await world.run(["-p", "fix the tests", ...BYPASS])).toEqual({
      code: 0,
      stdout: "All tests pass.\n",
      stderr: "",
    });
    expectMended(world);
  });

  test("in the terminal", async () => {
    const world = await brokenPackage(protocol);
    const terminal = await startTiller(world);
    await terminal.submit("fix the tests");
    await terminal.answer("node --test", "2");
    await terminal.answer("Change index.js?", "1");
    await terminal.shows("All tests pass.");
    expectMended(world);
  });
});
