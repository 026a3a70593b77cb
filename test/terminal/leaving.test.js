import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { storedEvents } from "../support/log.js";
import { bash, endlessCommand } from "../support/script.js";
import { KEYS, openTerminal, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, isRunning, ROOT, TILLER, until } from "../support/world.js";

const MODES = [
  ["\x1b[?2004h", "\x1b[?2004l"],
  ["\x1b[>1u", "\x1b[<u"],
  ["\x1b[>4;2m", "\x1b[>4;0m"],
  ["\x1b[?1004h", "\x1b[?1004l"],
  ["\x1b[22;2t", "\x1b[23;2t"],
  ["\x1b[?25l", "\x1b[?25h"],
  ["\x1b[?2026h", "\x1b[?2026l"],
];

const modesLeftOn = (output) => MODES.filter(([on, off]) => output.lastIndexOf(on) > output.lastIndexOf(off));

/** Runs a command from a shell that notes the terminal's settings before and after. */
function underShell(world, command) {
  const script = `stty -g > before; sh -c 'echo $$ > pid; exec "$@"' sh "$@"; code=$?; stty -g > after; echo "exit $code."; read x`;
  return openTerminal(world, [], { command: ["sh", "-c", script, "sh", ...command] });
}

test.each([
  ["/exit", 0, (terminal) => terminal.submit("/exit")],
  ["Ctrl+D", 0, (terminal) => terminal.press(KEYS.ctrlD)],
  ["Ctrl+C twice", 0, (terminal) => terminal.press(KEYS.ctrlC.repeat(2))],
  ["SIGTERM", 143, (_, pid) => process.kill(pid, "SIGTERM")],
  ["SIGHUP", 129, (_, pid) => process.kill(pid, "SIGHUP")],
])("leaving by %s restores the terminal", async (_, code, leave) => {
  const world = await createWorld();
  const terminal = underShell(world, [TILLER]);
  await terminal.ready();
  await leave(terminal, Number(world.read("pid")));
  await terminal.shows(`exit ${code}.`);
  expect(world.read("after")).toBe(world.read("before"));
  expect(modesLeftOn(terminal.output)).toEqual([]);
});

test("an uncaught error restores the terminal", async () => {
  const crash = `import { Screen } from "${ROOT}/src/term/screen.ts";
    new Screen({ render: () => ({ kind: "inline", finished: [], live: { rows: ["drawn"] } }) }).draw();
    setTimeout(() => { throw new Error("boom"); });`;
  const world = await createWorld({ files: { "crash.js": crash } });
  const terminal = underShell(world, [process.execPath, "crash.js"]);
  await terminal.shows("exit 1.");
  expect(terminal.output).toContain("drawn");
  expect(world.read("after")).toBe(world.read("before"));
  expect(modesLeftOn(terminal.output)).toEqual([]);
});

test("Ctrl+Z gives the terminal back, and fg takes it again with the draft", async () => {
  const world = await createWorld();
  const terminal = openTerminal(world, [], { command: ["bash", "--norc", "--noediting", "-i"], env: { TILLER } });
  terminal.press('"$TILLER"\r');
  await terminal.ready();
  await terminal.type("my draft");
  terminal.press(KEYS.ctrlZ);
  await terminal.shows("Stopped");
  expect(modesLeftOn(terminal.output)).toEqual([]);
  terminal.press("fg\r");
  await terminal.shows("❯ my draft");
  await terminal.type(" goes on");
  expect(terminal.screen()).toContain("❯ my draft goes on");
});

test("closing the terminal ends the running command, and the run's end is stored", async () => {
  const world = await createWorld({ script: [bash(endlessCommand("pid"))] });
  const terminal = await startTiller(world, BYPASS);
  await terminal.submit("go");
  await until(() => existsSync(world.path("pid")));
  terminal.child.terminal.close();
  await terminal.child.exited;
  expect(isRunning(Number(world.read("pid")))).toBe(false);
  expect(storedEvents(world).at(-1)).toMatchObject({ type: "run_ended", outcome: "cancelled" });
});
