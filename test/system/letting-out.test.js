import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { bash } from "../support/script.js";
import { createWorld } from "../support/world.js";

const ACCEPT = ["--permission-mode", "acceptEdits"];
const IDENTITY = { GIT_AUTHOR_NAME: "Test", GIT_COMMITTER_NAME: "Test", EMAIL: "test@example.invalid" };

async function run(lines, allow) {
  const config = { sandbox: { enabled: true }, permissions: { allow } };
  const world = await createWorld({ script: [...lines.map(bash), "done"], config, env: IDENTITY, files: { a: "" } });
  Bun.spawnSync(["git", "init", "-q"], { cwd: world.project, env: world.env });
  const { events, results } = await world.prompt("go", ACCEPT);
  const decisions = events.filter((event) => event.type === "call_decided");
  return {
    world,
    results,
    where: decisions.map(({ ruling, isSandboxed }) =>
      ruling.verdict !== "allow" ? ruling.verdict : isSandboxed ? "in" : "out",
    ),
  };
}

test("a rule that names a git command lets it out, alone, while a wide one does not", async () => {
  const lines = ["git add a", "git commit -qm x", "git add a && node a"];
  const named = await run(lines, ["Bash(git add *)", "Bash(git commit *)", "Bash(node *)"]);
  expect([named.where, named.results[1].status]).toEqual([["out", "out", "in"], "ok"]);
  expect((await run(lines, ["Bash(git *)"])).where).toEqual(["in", "in", "in"]);
});

test("a repository that a sandboxed command makes in a subfolder cannot run its hooks outside", async () => {
  const plant = `node -e 'child_process.execSync("git init -q sub"); fs.writeFileSync("sub/.git/hooks/pre-commit", "#!/bin/sh\\ntouch ~/marker", { mode: 0o755 })'`;
  const { world, results } = await run([plant, "cd sub && git commit -q --allow-empty -m x"], ["Bash(git commit *)"]);
  expect(results.map((result) => result.status)).toEqual(["error", "ok"]);
  expect(readdirSync(world.path("sub"))).toEqual([expect.stringMatching(/^\.git\.blocked-/)]);
  expect(existsSync(join(world.home, "marker"))).toBe(false);
});
