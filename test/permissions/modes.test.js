import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { bash, write } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld } from "../support/world.js";

const SHIFT_TAB = "\x1b[Z";

test("Shift+Tab cycles three modes, and never comes back to bypass", async () => {
  const terminal = await startTiller(await createWorld(), BYPASS);
  for (const mode of ["default", "accept edits", "plan", "default"]) {
    terminal.press(SHIFT_TAB);
    await terminal.shows(`  ${mode} · test/scripted`);
  }
  await terminal.submit("/mode bypassPermissions");
  await terminal.shows("is not one of");
});

test("in plan mode nothing changes, whatever the rules allow, while reading commands run", async () => {
  const script = [bash("cat > a <<END\nx\nEND"), bash("touch a"), write("a", "x"), bash("ls | wc -l"), "A plan."];
  const world = await createWorld({
    script,
    config: { permissions: { defaultMode: "plan", allow: ["Bash", "Edit"] } },
  });
  const { results, code } = await world.prompt("go", []);
  expect([code, ...results.map((result) => result.status)]).toEqual([0, "refused", "refused", "refused", "ok"]);
  expect(existsSync(world.path("a"))).toBe(false);
});

async function planned(script) {
  const world = await createWorld({
    protocol: "anthropic",
    script: [{ thinking: "Hm.", text: "The plan." }, ...script],
  });
  const terminal = await startTiller(world);
  await terminal.submit("/plan add a");
  await terminal.shows(/The plan\..*Carry out this plan\?/s);
  return { world, terminal };
}

test("a plan is offered, mended and carried out, and the modes change only the end of the request", async () => {
  const { world, terminal } = await planned(["A better plan.", write("a", "x"), "Done."]);
  await terminal.answer("Carry out", "3");
  await terminal.submit("smaller");
  await terminal.shows("A better plan.");
  await terminal.answer("Carry out", "2");
  await terminal.shows(/Done\..*accept edits/s);

  expect(world.read("a")).toBe("x");
  const [first, , , last] = world.model.requests;
  expect([last.body.system, last.body.tools]).toEqual([first.body.system, first.body.tools]);
  expect(last.userTexts.join()).toMatch(/add a.*Plan mode is on.*smaller.*approved.*Plan mode is off/s);
});

test.each([true, false])("/do carries the plan out, with its offer closed first: %p", async (isClosed) => {
  const { world, terminal } = await planned([write("a", "x"), "Done."]);
  await terminal.shows("esc to refuse");
  if (isClosed) {
    terminal.press(KEYS.escape);
    await terminal.ready();
  }
  await terminal.type("/do ");
  await terminal.shows(isClosed ? "❯ /do" : /esc to refuse.*❯ \/do/s);
  terminal.press(KEYS.enter);
  await terminal.answer("Create a?", "1");
  await terminal.shows("Done.");
  expect(world.model.requests[1].userTexts.join()).toContain("Carry out the plan.");
});

test("a call that is approved after a switch to plan mode does not run", async () => {
  const world = await createWorld({ script: [bash("touch a"), "Understood."] });
  const terminal = await startTiller(world, ["--permission-mode", "acceptEdits"]);
  await terminal.submit("go");
  await terminal.shows("There is no sandbox");
  terminal.press(SHIFT_TAB);
  await terminal.shows("  plan · ");
  await terminal.answer("touch a", "1");
  await terminal.shows("Understood.");
  expect(existsSync(world.path("a"))).toBe(false);
});
