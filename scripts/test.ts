/** Compiles the executable once, then runs the tests on it. Arguments go to `bun test`. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const root = dirname(import.meta.dir);
const cache = mkdtempSync(join(tmpdir(), "tiller-test-build-"));

function run(command: string[], env: Record<string, string>): number {
  const stdio: ["ignore", "inherit", "inherit"] = ["ignore", "inherit", "inherit"];
  return Bun.spawnSync(command, { cwd: root, env: { ...process.env, ...env }, stdio }).exitCode ?? 1;
}

process.exitCode =
  run([join(root, "bin/tiller"), "--version"], { XDG_CACHE_HOME: cache }) ||
  run([process.execPath, "test", "--parallel=3", "--timeout=30000", ...process.argv.slice(2)], {
    TILLER_TEST_CACHE: cache,
  });
rmSync(cache, { recursive: true, force: true });
