import { expect, setSystemTime, test } from "bun:test";
import { closeSync, openSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { TICK_MS } from "../../src/tools/checkpoints/tree.ts";
import { defer, put, until } from "../support/world.js";
import { createProject, TEN } from "./support.js";

const SETUP = `
  mkdir -p src/deep empty; echo one > src/one; echo two > src/deep/two; echo text > a; echo other > b
  printf '\\xff\\0\\xfe' > binary; printf 'caf\\xe9\\r\\n' > latin; echo run > tool; chmod 755 tool
  echo key > private; chmod 600 private; echo fixed > fixed; chmod 444 fixed
  ln -s a link; ln -s nowhere dangling; ln -s src linked-folder; mkdir left right; echo twin > left/twin; ln left/twin right/twin`;

const COMMANDS = [
  "echo new > c; mkdir -p x/y/z; echo deep > x/y/z/f; echo in > empty/f",
  "rm -rf ./*",
  "echo more >> a; printf '\\0\\x80' >> binary; printf '\\xe8' >> latin; : > b",
  "touch -r a ../time; echo TEXT > a; touch -r ../time a",
  "chmod 700 a src; chmod 644 tool private; chmod u+w fixed; echo x >> fixed",
  "echo x >> a; chmod 400 a; mkdir locked; echo x > locked/f; chmod 500 locked",
  "ln -sfn b link; ln -s /no/where new-link; rm dangling; ln -sfn empty linked-folder",
  "rm a link; ln -s b a; echo plain > link",
  "rm a; mkdir a; echo inner > a/f; rm -r src; echo file > src",
  "mv src ../moved; ln -s ../moved src",
  "mv src lib; mv a b; echo x >> b",
  "mv src tmp; mv empty src; mv tmp empty",
  "echo more >> left/twin",
  "ln -f a b",
  "ln a src/deep/alias; echo more >> src/deep/alias",
  `for name in ' x ' $'new\\nline' '*' -- 'back\\slash' __proto__ 'é😀' '�' '{a,b}'; do echo x > "./$name"; mkdir "src/$name"; echo y > "src/$name/f"; done`,
];

/** Adds so many files that scans rely on a watcher, where the system has one, and waits until they trust it. */
async function enlarge(project) {
  project.user("mkdir .padding; cd .padding; touch {1..300}");
  await project.engine.warmUp();
  await until(() => Date.now() > statSync(project.path(".padding")).ctimeMs + TICK_MS);
  await project.run("true");
}

for (const size of ["small", "large"]) {
  test.each(COMMANDS)(`in a ${size} project, a rewind takes back, and a redo repeats: %s`, async (command) => {
    const project = createProject();
    project.user(SETUP);
    if (size === "large") await enlarge(project);
    const before = project.snapshot();
    await project.run(command);
    const after = project.snapshot();
    expect(after).not.toEqual(before);
    await project.rewind();
    expect(project.snapshot()).toEqual(before);
    await project.redo();
    expect(project.snapshot()).toEqual(after);
    project.user("chmod -R u+w .");
  });
}

test("in a large project, folders that were moved or made anew are still followed", async () => {
  const project = createProject({ "a/b/c/f": "one\n", "d/f": "two\n" });
  await enlarge(project);
  await project.run("mv a ../away; cp -r ../away a; rm -r d; mkdir d; echo again > d/f");
  const before = project.snapshot();
  await project.run("echo x >> a/b/c/f; echo x >> d/f; echo x >> ../away/b/c/f");
  expect((await project.preview(2)).commands).toEqual(["restore a/b/c/f", "restore d/f"]);
  await project.rewind({ from: 2 });
  expect(project.snapshot()).toEqual(before);
});

test("in a large project, a folder is followed that took the place of one still in use", async () => {
  const project = createProject();
  project.user("mkdir empty");
  await enlarge(project);
  const held = openSync(project.path("empty"));
  defer(() => closeSync(held));
  await project.run("rmdir empty; mkdir empty; touch empty/f");
  expect((await project.preview()).commands).toEqual(["delete empty/f"]);
});

test("in a large project, a file is followed that is changed through a hard link outside", async () => {
  const project = createProject({ "sub/f": "one\n" });
  project.user("ln sub/f ../alias");
  await enlarge(project);
  await project.run("echo x >> ../alias");
  expect((await project.preview()).commands).toEqual(["restore sub/f"]);
});

test("in a large project, a change is found behind more events than the system will queue", async () => {
  const project = createProject({ "noisy/a": "", "noisy/b": "", "quiet/f": "one\n" });
  await enlarge(project);
  await project.run("for n in {1..6000}; do : >> noisy/a; : >> noisy/b; : >> noisy/.x; done; echo x >> quiet/f");
  expect((await project.preview()).commands).toEqual(["delete noisy/.x", "restore quiet/f"]);
});

test("what the user does between commands is not put down to them", async () => {
  const project = createProject({ a: TEN });
  await project.run("echo one > one");
  project.user("echo mine > mine; echo k >> a");
  await project.run("echo two > two");
  expect((await project.preview()).commands).toEqual(["delete one", "delete two"]);
});

test("a change that leaves a file's times and size as they were is found", async () => {
  const project = createProject({ a: "aaaa" });
  // Only the first write to a mapped page sets the times.
  const mapped = Bun.mmap(project.path("a"));
  mapped[0] = 98;
  setSystemTime(statSync(project.path("a")).ctime);
  defer(() => setSystemTime());
  const finish = await project.begin("beginCommand", "poke");
  mapped[1] = 99;
  await finish();
  await project.rewind();
  expect(project.read("a")).toBe("baaa");
});

test("files that a change to .gitignore brings into view, or hides, are neither created nor deleted", async () => {
  const project = createProject({ ".gitignore": "*.env\nbuild/\n", "a.env": "A", "build/out": "B", notes: "N" });
  const before = project.snapshot();
  await project.run("echo notes > .gitignore; echo more >> notes");
  await project.run("echo x >> a.env; echo x >> build/out");
  expect((await project.preview()).commands).toEqual(
    [".gitignore", "a.env", "build/out", "notes"].map((name) => `restore ${name}`),
  );
  await project.rewind();
  expect(project.snapshot()).toEqual(before);
});

test("ignored files are left as they are, and named", async () => {
  const project = createProject({ ".gitignore": ".env\nnode_modules\n", ".env": "old", "node_modules/x": "old" });
  await project.run("echo new | tee .env node_modules/x");
  const { commands, cannotUndo } = await project.preview();
  expect(commands).toEqual([]);
  expect(cannotUndo).toContain("Changes to .env cannot be undone: ignored files are not kept.");
  expect(cannotUndo).toMatch(/ignored files, such as .*node_modules/);
});

test("a file that is moved in from where no copy is kept is never deleted", async () => {
  const project = createProject({ ".gitignore": "hidden\n", "hidden/only-copy": "precious", kept: "kept" });
  const elsewhere = put(join(project.outside, "download"), "precious too");
  await until(() => Date.now() > statSync(elsewhere).birthtimeMs + 50);
  await project.run("mv hidden shown; mv ../download .; mv kept renamed");
  expect((await project.preview()).cannotUndo).toContain("Changes to shown/only-copy and download cannot be undone");
  await project.rewind();
  expect([project.read("shown/only-copy"), project.read("download")]).toEqual(["precious", "precious too"]);
  expect([project.has("kept"), project.has("renamed")]).toEqual([true, false]);
});

test("pipes, names that are not UTF-8, and .git are left and named, as are effects elsewhere", async () => {
  const project = createProject({ ".git/HEAD": "main" });
  await project.run("mkfifo pipe; echo x > .git/HEAD; mkdir -p clone/.git; echo x > clone/f");
  if (process.platform === "linux") await project.run("echo x > $'\\xff'");
  await project.write(".git/config", "x");
  const { cannotUndo } = await project.preview();
  expect(cannotUndo).toContain("Changes to pipe cannot be undone: pipes,");
  expect(cannotUndo).toContain("Changes to clone/.git and .git/config cannot be undone");
  expect(cannotUndo).toMatch(/What `mkfifo pipe; .*…`.* did outside the project's files/);
  expect(cannotUndo.includes("not UTF-8")).toBe(process.platform === "linux");
  await project.rewind();
  expect(readdirSync(project.path("clone"))).toEqual([".git"]);
  expect([project.read(".git/HEAD"), project.read(".git/config"), project.has("pipe")]).toEqual(["x\n", "x", true]);
});

test("commands that overlap, and an edit made during them, are taken back once", async () => {
  const project = createProject({ a: TEN });
  const before = project.snapshot();
  const finish = await project.begin("beginCommand", "slow");
  await project.run("echo k >> a; echo new > b");
  await project.edit("a", "c", "C");
  await finish();
  await project.rewind();
  expect(project.snapshot()).toEqual(before);
});

test("the files that count as ignored are those that git ignores", async () => {
  const rules = [
    "# note",
    "*.log",
    "!keep.log",
    "/top",
    "docs/*.tmp",
    "**/cache/",
    "a/**/z",
    "gen/**",
    "!gen/kept",
    "[0-9]?.o",
    "[!x]y",
    "\\#hash",
    "\\!bang",
    "{a,b}",
    "space\\ ",
    "trailing  ",
    "dos\r",
    "folder-only/",
    "*.é",
  ];
  const names =
    `x.log keep.log sub/y.log sub/keep.log top sub/top docs/a.tmp docs/in/a.tmp sub/docs/a.tmp cache/f sub/cache/f
    in/cache a/z a/b/c/z b/a/z gen/f gen/kept 1a.o 1.o xy ay #hash !bang {a,b} b/b space trailing dos folder-only
    sub/folder-only/f .hidden.log x.é sub/own own sub/back.log excluded`
      .split(/\s+/)
      .concat("space ");
  const project = createProject({ ".gitignore": `\uFEFF${rules.join("\n")}`, "sub/.gitignore": "own\n!back.log\n" });
  project.user("git init -q; mkdir -p .git/info; echo excluded > .git/info/exclude");
  const finish = await project.begin("beginCommand", "make");
  for (const name of names) put(project.path(name), "");
  await finish();
  const seen = project
    .user("git ls-files -oz --exclude-standard")
    .split("\0")
    .filter((name) => names.includes(name));
  const { commands } = await project.preview();
  const listed = commands.map((line) => line.replace("delete ", "")).filter((name) => names.includes(name));
  expect(listed.sort()).toEqual(seen.sort());
});
