import { expect, test } from "bun:test";
import { dirname, join } from "node:path";
import { isInside } from "../../src/core/paths.ts";
import { layOut } from "../../src/tools/sandbox/layout.ts";
import { seatbelt } from "../../src/tools/sandbox/seatbelt.ts";
import { put, scratchFolder } from "../support/world.js";

const AWKWARD_NAME = 'a "b") (allow default) \\ =\n;c';
const FILE_RULE = /^\((allow|deny) ([\w* -]+) \((subpath|literal) \(param "(\w+)"\)\)\)$/gm;

async function generate() {
  const root = scratchFolder();
  const project = join(root, AWKWARD_NAME);
  const files = [".git/config", "app/.vscode/tasks.json", "api/.env", "../.ssh/key"];
  const [git, tasks, env, key] = files.map((name) => put(join(project, name), ""));
  const confinement = {
    writable: [project],
    protected: [dirname(git), dirname(tasks), join(project, ".tiller")],
    hidden: [env, dirname(key)],
  };
  const program = await seatbelt({ temporaryFolder: join(root, "tmp") }).confine(
    { argv: ["bash", "-c", "true"], cwd: project, env: {} },
    layOut(confinement, []),
  );
  const { argv } = program;
  const definitions = argv.filter((_, index) => argv[index - 1] === "-D");
  const parameters = Object.fromEntries(definitions.map((each) => /^(\w+)=(.*)$/s.exec(each).slice(1)));
  const profile = argv[argv.indexOf("-p") + 1];

  /** As Seatbelt is documented to decide: by the last rule that matches. Without one, all is readable. */
  function allows(operation, name) {
    const path = join(project, name);
    const rule = [...profile.matchAll(FILE_RULE)].findLast(
      ([, , operations, filter, parameter]) =>
        operations.split(" ").some((each) => new Bun.Glob(each).match(operation)) &&
        (filter === "literal" ? parameters[parameter] === path : isInside(parameters[parameter], path)),
    );
    return rule ? rule[1] === "allow" : operation === "file-read-data";
  }
  return { root, program, profile, allows };
}

test("the profile lets a command write only the project and its temporary folder, less what is protected", async () => {
  const { allows } = await generate();
  const names = ["new", "app/new", "../tmp/new", "../new", ".git/config", "app/.vscode/new", ".tiller/new", "api/.env"];
  expect(names.filter((name) => allows("file-write-create", name))).toEqual(["new", "app/new", "../tmp/new"]);
});

test("the profile hides secrets, and keeps the folders around guarded paths from being renamed", async () => {
  const { allows } = await generate();
  const read = ["api/.env", "../.ssh/key", ".git/config", "api/main.js"];
  expect(read.filter((name) => allows("file-read-data", name))).toEqual([".git/config", "api/main.js"]);
  expect([".", "app", "api", "api/main.js"].filter((name) => allows("file-write-unlink", name))).toEqual([
    "api/main.js",
  ]);
});

test("the profile denies by default, and its only network is the loopback and sockets in the temporary folder", async () => {
  const { profile } = await generate();
  expect(profile).toStartWith("(version 1)\n(deny default)\n");
  const filters = profile.match(/^\(allow network.*/gm).map((rule) => rule.slice(rule.indexOf(" (") + 1, -1));
  expect(filters).toEqual(['(local ip "localhost:*")', '(remote ip "localhost:*")', '(subpath (param "PATH_0"))']);
});

test("no path is part of the profile's text, and the command follows it unchanged", async () => {
  const { root, program, profile } = await generate();
  expect(profile).not.toContain(root);
  expect(profile).not.toContain("allow default");
  expect(program.argv).toContain(`PATH_0=${root}/tmp`);
  expect([program.argv[0], ...program.argv.slice(-4)]).toEqual(["/usr/bin/sandbox-exec", "--", "bash", "-c", "true"]);
  expect(program.env.TMPDIR).toBe(join(root, "tmp"));
});
