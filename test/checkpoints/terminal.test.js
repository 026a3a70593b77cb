import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { bash, edit, endlessCommand, read, write } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, until } from "../support/world.js";
import { shell, snapshot, TEN } from "./support.js";

const TURN = [read("a"), edit("a", "b\n", "B\n"), write("new/f", "made"), bash("rm old; echo out > built")];

const start = (world, args = []) => startTiller(world, [...BYPASS, ...args], { columns: 120, rows: 70 });

async function prompt(terminal) {
  await terminal.submit("go");
  await terminal.shows("Done.");
  await terminal.ready();
}

async function choose(terminal, label) {
  await terminal.shows(label);
  if (!terminal.screen().includes(`▸ ${label}`)) terminal.press(KEYS.down);
  await terminal.shows(`▸ ${label}`);
  terminal.press(KEYS.enter);
  await terminal.hides(label);
}

test.each(["with", "without"])("/undo %s git keeps a file that the user made during the turn", async (git) => {
  const script = (request) => {
    // Between the edits and the command.
    if (request.results.length === 3) world.write("n.txt", "mine");
    return TURN[request.results.length] ?? "Done.";
  };
  const world = await createWorld({ script, files: { a: TEN, old: "old" } });
  if (git === "with") {
    const setUp =
      "git init -q; git config user.name A; git config user.email a@example.com; git add .; git commit -qm one";
    shell(world.project, `${setUp}; echo stashed >> old; git stash -q; echo staged >> a; git add a`);
  }
  const before = snapshot(world.project);
  const terminal = await start(world);
  await prompt(terminal);
  const after = snapshot(world.project);

  await terminal.submit("/undo");
  await terminal.shows(/Changed by edits\s+restore +a\s+delete +new\/f\s/);
  await terminal.shows(/while a command ran, perhaps by you\s+delete +built\s+recreate +old\s/);
  await terminal.shows("What `rm old; echo out > built` did outside the project's files");
  expect(snapshot(world.project)).toEqual(after);
  await choose(terminal, "Take back the commands' changes too");
  await terminal.shows("Rewound");
  // This has every byte of .git in it: the index, the stash and the history.
  expect(snapshot(world.project).sort()).toEqual([...before, "n.txt 100644 mine"].sort());

  terminal.press("\x15");
  await terminal.submit("/redo");
  await terminal.shows("Took back the last rewind.");
  expect(snapshot(world.project)).toEqual(after);
});

test("a file that the user saves while a command runs is listed apart, and stays by default", async () => {
  const script = [write("a", "made"), bash("touch ../started; until [ -e n.txt ]; do sleep 0.01; done"), "Done."];
  const world = await createWorld({ script });
  const terminal = await start(world);
  await Promise.all([
    prompt(terminal),
    until(() => existsSync(world.path("../started"))).then(() => world.write("n.txt", "mine")),
  ]);
  await terminal.submit("/undo");
  await terminal.shows(/perhaps by you\s+delete +n\.txt.*Go ahead\?/s);
  terminal.press(KEYS.enter);
  await terminal.shows("Rewound");
  expect(readdirSync(world.project)).toEqual(["n.txt"]);
});

test("a conflict is shown and stops the rewind, unless the user keeps the file", async () => {
  const world = await createWorld({ script: [...TURN.slice(0, 3), "Done."], files: { a: TEN } });
  const terminal = await start(world);
  await prompt(terminal);
  const mine = TEN.replace("b", "mine");
  world.write("a", mine);
  for (const answer of ["Stop, and change nothing", "Leave 1 file as now"]) {
    expect(world.read("new/f")).toBe("made");
    await terminal.submit("/undo");
    await choose(terminal, "Take back the changes to 1 file");
    await terminal.shows(/\+ ?mine.*Conflicts\s+a +the same or neighbouring lines have been changed since/s);
    await choose(terminal, answer);
  }
  await terminal.shows("Rewound");
  expect(snapshot(world.project)).toEqual([`a 100644 ${mine}`]);
});

test("a file that an edit made and a command changed goes, when both are taken back", async () => {
  const world = await createWorld({ script: [write("script", "run"), bash("chmod +x script"), "Done."] });
  const terminal = await start(world);
  await prompt(terminal);
  await terminal.submit("/undo");
  await choose(terminal, "Take back the commands' changes too");
  await terminal.shows(/Rewound|Conflicts/);
  expect(readdirSync(world.project)).toEqual([]);
});

test("after a crash, edits are taken back and the command that was running is named", async () => {
  const world = await createWorld({ script: [write("a", "made"), bash(endlessCommand("pid"))] });
  const child = world.spawn(["-p", "go", ...BYPASS]);
  await until(() => existsSync(world.path("pid")));
  child.kill("SIGKILL");
  await child.exited;
  const terminal = await start(world, ["--continue"]);
  await terminal.submit("/undo");
  await terminal.shows(/The changes made by `echo \$\$ > pid.*cannot be undone: Tiller\s+was\s+cut\s+short/s);
  await choose(terminal, "Take back the changes to 1 file");
  await terminal.shows("Rewound");
  expect(readdirSync(world.project)).toEqual(["pid"]);
});
