import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { storedEvents } from "../support/log.js";
import { bash, endlessCommand, liveText } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, isRunning, PROTOCOLS, until } from "../support/world.js";

const ALT_UP = "\x1b[1;3A";
const ALT_ENTER = "\x1b[13;3u";
const HANG = { text: "Working on it", ending: "hang" };

/** Starts a run, then types each message and its key. */
async function during(world, messages) {
  const terminal = await startTiller(world, BYPASS);
  await terminal.submit("start");
  await until(() => world.model.requests.length === 1);
  for (const [text, key] of messages) {
    await terminal.shows("Steer with");
    await terminal.type(text);
    terminal.press(key);
    await terminal.shows(`: ${text}`);
  }
  return terminal;
}

test.each(PROTOCOLS)(
  "Enter steers at the next step, and Tab and Alt+Enter wait for the run's end: %s",
  async (protocol) => {
    const text = liveText();
    const world = await createWorld({
      protocol,
      script: [{ thinking: "Hm.", text, ...bash("true") }, "First.", "Second.", "Third."],
    });
    const terminal = await during(world, [
      ["later", "\t"],
      ["steer", KEYS.enter],
      ["last", ALT_ENTER],
    ]);
    expect(terminal.screen()).toMatch(/afterwards: later\n.*next step: steer\n.*afterwards: last\n.*alt\+up to edit/);
    text.end();
    await terminal.shows("Third.");

    expect(world.model.requests.map((request) => request.userTexts.join())).toEqual([
      "start",
      "start,steer",
      "start,steer,later",
      "start,steer,later,last",
    ]);
    expect(world.model.requests[1].items.slice(-2).map((item) => item.kind)).toEqual(["result", "user"]);
    await until(() => storedEvents(world).filter((event) => event.outcome === "completed").length === 4);
  },
);

test("a steer that comes during the last step is answered before the follow-ups", async () => {
  const text = liveText();
  const world = await createWorld({ script: [{ text }, "Steered.", "Followed."] });
  const terminal = await during(world, [
    ["later", "\t"],
    ["steer", KEYS.enter],
  ]);
  text.say("Done.");
  text.end();
  await terminal.shows("Followed.");
  expect(world.model.requests[2].userTexts).toEqual(["start", "steer", "later"]);
});

test.each([
  ["Alt+Up", ALT_UP, false],
  ["Esc", KEYS.escape, true],
])("%s brings the waiting messages back, in order and ahead of the draft", async (_, key, isStopped) => {
  const world = await createWorld({ script: [HANG] });
  const terminal = await during(world, [
    ["one", "\t"],
    ["two", KEYS.enter],
  ]);
  await terminal.type("draft");
  terminal.press(key);
  await terminal.shows("❯ one\n  two\n  draft");
  await terminal.shows(isStopped ? "Cancelled" : "esc to stop");
  await until(() => world.model.requests[0].closed === isStopped);
  expect(terminal.screen()).not.toContain("↳");
});

test.each([
  [["!echo one", "touch prose"], "", "❯ touch prose\n\n", "Not sent: !echo one"],
  [[" note", "!!echo private"], "", "❯  note\n\n", "Not sent: !!echo private"],
  [["touch prose"], "!echo draft", "❯ !echo draft\n  Runs", "Not sent: touch prose"],
  [["/send !touch sent"], "", "❯ /send !touch sent\n", "Cancelled"],
])("taking back %p with the draft %p joins no command to a message", async (messages, draft, editor, printed) => {
  const terminal = await during(await createWorld({ script: [HANG] }), []);
  for (const [index, text] of messages.entries()) {
    await terminal.submit(text);
    await terminal.until(() => terminal.count("↳") === index + 1);
  }
  await terminal.type(draft);
  terminal.press(KEYS.escape);
  await terminal.shows(printed);
  await terminal.shows(editor);
});

test("a waiting message is not lost by /exit or by kill -9", async () => {
  const world = await createWorld({ script: [HANG] });
  const leaving = await during(world, [["keep me", "\t"]]);
  await leaving.submit("/exit");
  await leaving.shows("Not sent:\nkeep me");

  const other = await createWorld({ script: [HANG] });
  const killed = await during(other, [["me too", KEYS.enter]]);
  killed.child.kill("SIGKILL");
  await killed.child.exited;
  await (await startTiller(other, ["-c"])).shows(/Not sent.*me too/s);
});

test("! shares a command and its output with the model, !! does not, and neither asks or calls the model", async () => {
  const world = await createWorld({ script: [bash("pwd"), "Seen."], files: { "sub/a": "" } });
  const terminal = await startTiller(world, [], { rows: 40 });
  await terminal.submit("!echo shared$((40+2))");
  await terminal.shows("shared42");
  await terminal.submit("!!cd sub; echo hidden$((40+3))");
  await terminal.shows(/Private.*hidden43/s);
  expect(world.model.requests).toEqual([]);

  await terminal.submit("what did I run?");
  await terminal.shows("Seen.");
  const sent = JSON.stringify(world.model.requests[1].body);
  expect(sent).toMatch(/echo shared.*shared42.*what did I run/);
  expect(sent).not.toMatch(/hidden4|echo hidden|\/sub/);
});

test("Esc ends the user's own command", async () => {
  const world = await createWorld();
  const terminal = await startTiller(world);
  await terminal.submit(`!${endlessCommand("pid")}`);
  await until(() => existsSync(world.path("pid")));
  terminal.press(KEYS.escape);
  await terminal.shows("Cancelled");
  expect(isRunning(Number(world.read("pid")))).toBe(false);
});

test("a command typed during a run happens at the next step", async () => {
  const text = liveText();
  const world = await createWorld({
    protocol: "anthropic",
    script: [{ thinking: "Hm.", text, ...bash("true") }, "Done."],
  });
  const terminal = await during(world, [["!echo $((6*7))", KEYS.enter]]);
  text.end();
  await terminal.shows("Done.");
  expect(world.model.requests[1].userTexts.at(-1)).toContain("42");
});
