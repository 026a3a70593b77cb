import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { storedEvents } from "../support/log.js";
import { bash, call, edit, read, write } from "../support/script.js";
import { startTiller } from "../support/terminal.js";
import { createWorld, ROOT } from "../support/world.js";

const NEW_TEST = `const assert = require("node:assert");
require("node:test")("toJSON", () => assert.equal(new (require("..")("A", "b"))().toJSON().code, "A"));
`;

const STEPS = [
  bash("git status --short"),
  bash("git log --oneline -5"),
  bash("ls -la"),
  call("glob", { pattern: "**/*.js" }),
  read("package.json"),
  call("grep", { pattern: "toString" }),
  bash("grep -rn 'statusCode' --include='*.js' . | head -20"),
  read("index.js"),
  bash("wc -l index.js test/*.js"),
  bash("node --test 2>&1 | tail -8"),
  bash("sed -n '1,30p' test/index.test.js"),
  edit(
    "index.js",
    "  FastifyError.prototype.toString =",
    "  FastifyError.prototype.toJSON = function () { return { code } }\n  FastifyError.prototype.toString =",
  ),
  write("test/json.test.js", NEW_TEST),
  bash("node --test test/json.test.js"),
  bash("git diff"),
  bash("find . -name '*.d.ts' -not -path './.git/*'"),
  read("types/index.d.ts"),
  bash("cd types && cat index.d.ts | head -5; cd .."),
  edit("index.js", "return { code } }", "return { code, message: this.message } }"),
  bash('node -e \'console.log(JSON.stringify(new (require(".")("A", "b"))()))\''),
  bash("mkdir -p build && cp index.js build/"),
  bash("node --check build/index.js"),
  bash("rm -rf build"),
  read("README.md"),
  bash("printf '\\nErrors have toJSON.\\n' >> README.md"),
  bash("node --test 2>&1 | tail -8"),
  bash("git diff --stat && git status --short"),
  bash("git diff -- README.md"),
  call("grep", { pattern: "toJSON", output_mode: "count" }),
  bash("node --test 2>&1 | tail -8"),
];

test.each([
  ["acceptEdits", 0],
  ["default", 7],
])(
  "an everyday task of 30 steps, in %s, asks %d questions when each is answered for the session",
  async (mode, count) => {
    const world = await createWorld({ script: [...STEPS, "All done."], config: { sandbox: { enabled: true } } });
    cpSync(join(ROOT, "node_modules/@fastify/error"), world.project, { recursive: true });
    const commit =
      "git init -q && git add -A && git -c user.name=Test -c user.email=test@example.invalid commit -qm start";
    Bun.spawnSync(["sh", "-c", commit], { cwd: world.project, env: world.env });
    world.write(".env", "TOKEN=dummy-secret\n");

    const terminal = await startTiller(world, ["--permission-mode", mode], { rows: 40 });
    await terminal.submit("Add toJSON");
    for (
      await terminal.shows(/esc to refuse|All done/);
      !terminal.screen().includes("All done");
      await terminal.shows(/esc to refuse|All done/)
    ) {
      await terminal.answer("?", "2");
    }

    const events = storedEvents(world);
    const results = events.filter((event) => event.type === "call_ended").map((event) => event.result);
    expect(results.map((result) => (result.status === "ok" ? "ok" : result.content[0].text))).toEqual(
      Array(30).fill("ok"),
    );
    expect(results.at(-1).content[0].text).toMatch(/fail 0/);
    expect(events.filter((event) => event.type === "question_asked")).toHaveLength(count);
    expect(JSON.stringify(events)).not.toContain("dummy-secret");
  },
);
