import { expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { uncommittedChanges } from "../../src/tools/project/changes.ts";
import { put, scratchFolder } from "../support/world.js";

function repositoryOf(committed) {
  const [root, home] = [scratchFolder(), scratchFolder()];
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  put(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.test\n[diff]\nnoprefix = true\n");
  const git = (...args) => expect(Bun.spawnSync(["git", ...args], { cwd: root, env }).exitCode).toBe(0);
  const write = (files) => Object.entries(files).map(([name, content]) => put(join(root, name), content));
  git("init");
  if (committed) {
    write(committed);
    git("add", ".");
    git("commit", "--message=First");
  }
  async function changes(cwd = root) {
    const { diffs, notShown } = await uncommittedChanges(cwd, env);
    const shown = diffs.map(({ path, isNew, hunks }) => [
      relative(root, path) + (isNew ? " (new)" : ""),
      hunks.flatMap(({ lines }) => lines).join("|"),
    ]);
    return { shown: Object.fromEntries(shown), notShown: notShown.map((path) => relative(root, path)) };
  }
  return { root, home, git, write, changes };
}

test("staged, unstaged and untracked changes are shown against the last commit, from any folder", async () => {
  const odd = 'sub/a "b"\t你好 .txt';
  const { root, git, write, changes } = repositoryOf({
    ".gitignore": "*.log",
    both: "1\n2\n",
    "gone away": "-- x\n",
    linked: "file\n",
    same: "s\n",
    [odd]: "a\r\n\r\nb",
  });
  write({ both: "one\n2\n", staged: "new\n", brief: "b\n" });
  git("add", ".");
  write({ both: "one\ntwo\n", same: "s\n", [odd]: "a\r\n\r\nc", "sub/deep/untracked": "u\n", empty: "", "x.log": "x" });
  for (const name of ["gone away", "brief", "linked"]) rmSync(join(root, name));
  for (const name of ["linked", "link"]) symlinkSync("same", join(root, name));
  expect(await changes(join(root, "sub"))).toEqual({
    shown: {
      both: "-1|-2|+one|+two",
      "gone away": "--- x",
      linked: "-file|+same",
      [odd]: " a| |-b|+c",
      "staged (new)": "+new",
      "empty (new)": "",
      "link (new)": "+same",
      "sub/deep/untracked (new)": "+u",
    },
    notShown: [],
  });
});

test("before the first commit every file is new, and outside a repository there is no answer", async () => {
  const { home, git, write, changes } = repositoryOf();
  write({ a: "a\n", b: "b\n" });
  git("add", "a");
  expect(await changes()).toEqual({ shown: { "a (new)": "+a", "b (new)": "+b" }, notShown: [] });
  expect(await uncommittedChanges(home, { PATH: process.env.PATH, HOME: home })).toBeUndefined();
  await expect(uncommittedChanges(home, { PATH: home })).rejects.toThrow("git is not installed");
});

test("binary, huge and surplus files are named and not shown", async () => {
  const { write, changes } = repositoryOf({ binary: "\0a", huge: "a", long: "a", small: "a\n" });
  write({ binary: "\0b", huge: "x".repeat(2e6), long: "x\n".repeat(6000), small: "b\n" });
  write({ "new-binary": "\0", "new-huge": "x".repeat(2e6) });
  expect(await changes()).toEqual({
    shown: { small: "-a|+b" },
    notShown: ["binary", "huge", "long", "new-binary", "new-huge"],
  });
  write(Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`stray/${index}`, "x"])));
  const { shown, notShown } = await changes();
  expect(notShown.length).toBeGreaterThan(100);
  expect(Object.keys(shown).length + notShown.length).toBe(406);
});

test("a patch that is too long to read is cut between files", async () => {
  const filled = (letter) => Object.fromEntries([..."abcde"].map((name) => [name, `${letter.repeat(900_000)}\n`]));
  const { write, changes } = repositoryOf(filled("x"));
  write(filled("y"));
  const { shown, notShown } = await changes();
  expect(Object.values(shown).map(({ length }) => length)).toEqual([1_800_003, 1_800_003]);
  expect(notShown).toEqual(["c", "d", "e"]);
});

test("no program that the repository names is run, and the index is left as it was", async () => {
  const { root, home, git, write, changes } = repositoryOf({ "a.one": "a\n", "b.two": "b\n", "touched.one": "t\n" });
  const mark = join(home, "ran");
  const program = put(join(root, ".git/hooks/post-index-change"), `#!/bin/sh\ntouch ${mark}\nexit 1\n`);
  chmodSync(program, 0o755);
  const settings = ["core.fsmonitor", "core.pager", "diff.external", "diff.d.command", "diff.d.textconv"];
  for (const name of [...settings, "filter.one.clean", "filter.T=w.o.process"]) git("config", name, program);
  git("config", "filter.one.required", "true");
  write({ ".git/info/attributes": "*.one filter=one diff=d\n*.two filter=T=w.o\n", "a.one": "A\n", "b.two": "B\n" });
  utimesSync(join(root, "touched.one"), 1, 1);

  const index = readFileSync(join(root, ".git/index"));
  expect(await changes()).toEqual({ shown: { "a.one": "-a|+A", "b.two": "-b|+B" }, notShown: [] });
  expect(existsSync(mark)).toBe(false);
  expect(readFileSync(join(root, ".git/index"))).toEqual(index);
});

test("a partial clone does not run its program to fetch what it lacks", async () => {
  const { root, home, git, write, changes } = repositoryOf({ a: "a\n" });
  const mark = join(home, "ran");
  git("config", "remote.origin.url", home);
  git("config", "remote.origin.promisor", "true");
  git("config", "remote.origin.uploadpack", `touch ${mark}; false`);
  const blob = Bun.SHA1.hash("blob 2\0a\n", "hex");
  rmSync(join(root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  write({ a: "changed\n" });
  await expect(changes()).rejects.toThrow("git failed");
  expect(existsSync(mark)).toBe(false);
});
