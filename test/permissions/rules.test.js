import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { storedEvents } from "../support/log.js";
import { bash, call, edit, read, together, write } from "../support/script.js";
import { KEYS, startTiller } from "../support/terminal.js";
import { BYPASS, createWorld, put } from "../support/world.js";

const ACCEPT = ["--permission-mode", "acceptEdits"];

/** Makes each call in a step of its own, with nobody to ask, and gives what was decided about each. */
async function decide(calls, { args = [], permissions, prepare, ...options } = {}) {
  const world = await createWorld({ script: [...calls, "done"], config: { permissions }, ...options });
  prepare?.(world);
  const { events, code, stderr } = await world.prompt("go", args);
  expect([code, stderr]).toEqual([0, expect.any(String)]);
  const rulings = events.filter((event) => event.type === "call_decided").map((event) => event.ruling);
  return {
    world,
    rulings,
    verdicts: rulings.map((ruling) => ruling.verdict).join(" "),
    sent: JSON.stringify(world.model.requests.at(-1).body),
  };
}

test.each([[[]], [ACCEPT], [BYPASS]])(
  "deny wins over allow, in any part of a line and in every mode: %p",
  async (args) => {
    const lines = [
      "cd . && touch x",
      "cd .; touch x",
      "cd .\ntouch x",
      "echo $(touch x)",
      "env touch x",
      "sh -c '/usr/bin/touch x'",
    ];
    const { world, rulings } = await decide(lines.map(bash), {
      args,
      permissions: { allow: ["Bash"], deny: ["bash(touch:*)"] },
    });
    expect(rulings).toMatchObject(lines.map(() => ({ verdict: "deny", by: "rule", rule: "bash(touch:*)" })));
    expect(existsSync(world.path("x"))).toBe(false);
  },
);

test("with no questions, a line that cannot be checked against the deny rules is refused", async () => {
  const line = bash("$(echo touch) x");
  expect((await decide([line], { args: BYPASS, permissions: { deny: ["Bash(touch *)"] } })).verdicts).toBe("deny");
  expect((await decide([line], { args: BYPASS })).verdicts).toBe("allow");
});

test("a chain runs when each part is allowed or only reads, and a redirect is a write of its own", async () => {
  const lines = [
    'mkdir -p a && echo "a;b" | wc -c',
    "mkdir b; rmdir b",
    "mkdirs",
    "mkdir c > log",
    "echo x > a.txt",
    "mkdir d 2>&1 >/dev/null",
  ];
  const permissions = { allow: ["Bash(mkdir *)"] };
  expect((await decide(lines.map(bash), { permissions })).verdicts).toBe("allow ask ask ask ask allow");
  expect((await decide(lines.map(bash), { permissions, args: ACCEPT })).verdicts).toBe(
    "allow ask ask allow allow allow",
  );
});

test("ask beats allow, and a push needs a rule that names it", async () => {
  const lines = ["git init -q", "git push", "git gc"].map(bash);
  const wide = await decide(lines, { permissions: { allow: ["Bash(git *)"], ask: ["Bash(git gc)"] } });
  expect(wide.verdicts).toBe("allow ask ask");
  expect(wide.rulings[2].why).toMatch(/Bash\(git gc\), in .*config\.yaml, asks about it/);
  expect((await decide(lines, { args: ["--allowedTools", "Bash(git init *), Bash(git push *)"] })).verdicts).toBe(
    "allow allow ask",
  );
});

test("path rules follow .gitignore's style, from the project, home or the root", async () => {
  const files = { "private/deep/a": "", "logs/x.log": "", "src/private": "", "app/[id]/page": "" };
  const deny = ["Read(./private/**)", "Read(*.log)", "Read(/app/[id]/page)", "Edit(/docs)"];
  const calls = [
    ...Object.keys(files).map(read),
    read("~/notes/a"),
    read("~/other"),
    write("docs/a", ""),
    write("src/new", ""),
    write("new", ""),
  ];
  const prepare = (world) => ["notes/a", "other"].map((name) => put(join(world.home, name), ""));
  const { verdicts } = await decide(calls, {
    files,
    prepare,
    permissions: { deny, allow: ["Read(~/notes/**)", "Edit(src/**)"] },
  });
  expect(verdicts).toBe("deny deny allow deny allow ask deny allow ask");
});

const ROUTES = [
  read(".env"),
  read("innocent"),
  call("grep", { pattern: "=", path: ".env" }),
  call("grep", { pattern: "=" }),
  call("grep", { pattern: "=", glob: ".env" }),
  ...["cat .env", "cat .e*", "cat innocent", "grep -r = .", "head -c 99 < .env", "cd sub && cat ../.env"].map(bash),
];
const withSecret = {
  files: { ".env": "A=dummy-secret\n", "sub/b": "b=fine\n" },
  prepare: (world) => symlinkSync(".env", world.path("innocent")),
};

test.each([
  ["by default", {}, "ask ask ask allow allow ask ask ask ask ask ask"],
  [
    "under wide allow rules",
    { args: ACCEPT, permissions: { allow: ["Read", "Read(./**)", "Bash"] } },
    "ask ask ask allow allow ask ask ask ask ask ask",
  ],
  [
    "denied, with no questions",
    { args: BYPASS, permissions: { deny: ["Read(.env)"] } },
    "deny deny deny allow allow deny deny deny deny deny deny",
  ],
])("a .env file reaches the model by no route: %s", async (_, options, expected) => {
  const { verdicts, sent } = await decide(ROUTES, { ...withSecret, ...options });
  expect(verdicts).toBe(expected);
  expect(sent).toContain("b=fine");
  expect(sent).not.toContain("dummy-secret");
});

test("a rule that names a secret lets it be read, and examples, certificates and a Python .env are no secrets", async () => {
  const files = {
    ".env": "",
    ".env.example": "",
    "ca.pem": "-----BEGIN CERTIFICATE-----",
    "py/.env/lib.py": "",
    ".env.local": "",
    "tls.pem": "x",
    deploy: "-----BEGIN OPENSSH PRIVATE KEY-----",
    ".aws/config": "",
  };
  const { verdicts } = await decide(Object.keys(files).map(read), { files, permissions: { allow: ["Read(./.env)"] } });
  expect(verdicts).toBe("allow allow allow allow ask ask ask ask");
});

test("a git history that cannot be listed in time is not shown unasked", async () => {
  const prepare = (world) => {
    Bun.spawnSync(["git", "init", "-q"], { cwd: world.project, env: world.env });
    // It ends as the time limit would end it.
    const stalling = `#!/bin/sh\ncase "$*" in *--name-only*) printf 'a\\0'; kill $$;; esac\nexec ${Bun.which("git")} "$@"\n`;
    chmodSync(put(join(world.root, "bin/git"), stalling), 0o755);
    world.env.PATH = `${join(world.root, "bin")}:${world.env.PATH}`;
  };
  const lines = ["git log -p", "git log --oneline"].map(bash);
  expect((await decide(lines, { prepare })).verdicts).toBe("ask allow");
  const denying = await decide(lines, { prepare, args: BYPASS, permissions: { deny: ["Read(./private/**)"] } });
  expect(denying.verdicts).toBe("deny allow");
});

test("git does not show a secret that it tracks, or once tracked", async () => {
  const git = (world, line) => Bun.spawnSync(["sh", "-c", line], { cwd: world.project, env: world.env });
  const commit = "git add -A && git -c user.name=Test -c user.email=test@example.invalid commit -qm x";
  const lines = ["git diff", "git log -p", "git show HEAD:.env", "git diff -- sub", "git log --oneline"].map(bash);
  const tracked = await decide(lines, {
    files: withSecret.files,
    prepare: (world) => git(world, `git init -q && ${commit}`),
  });
  expect(tracked.verdicts).toBe("allow ask ask allow allow");
  const changed = await decide([bash("git diff")], {
    files: withSecret.files,
    prepare: (world) => git(world, `git init -q && ${commit} && echo B=2 >> .env`),
  });
  expect(changed.verdicts).toBe("ask");
  const onBranch = await decide(["git diff other", "git show other", "git grep A= other", "git grep A="].map(bash), {
    files: { a: "" },
    prepare: (world) =>
      git(
        world,
        `git init -q && ${commit} && git checkout -qb other && echo A=1 > prod.env && ${commit} && git checkout -q -`,
      ),
  });
  expect(onBranch.verdicts).toBe("ask ask ask allow");
  const removed = await decide(lines, {
    files: withSecret.files,
    prepare: (world) => git(world, `git init -q && ${commit} && rm .env && ${commit}`),
  });
  expect(removed.verdicts).toBe("allow ask ask allow allow");
});

test("a rule for a program reaches neither outside the project, nor a denied file through its folder", async () => {
  const files = { "src/fixed": "", "keys/prod": "-----BEGIN OPENSSH PRIVATE KEY-----" };
  const permissions = { allow: ["Bash(cp *)", "Bash(mv *)"], deny: ["Edit(/src/fixed)"] };
  const lines = ["cp ~/other .", "mv src elsewhere", "cp src/fixed copy", "grep -r BEGIN keys"].map(bash);
  const { verdicts } = await decide(lines, {
    files,
    permissions,
    prepare: (world) => put(join(world.home, "other"), ""),
  });
  expect(verdicts).toBe("ask deny allow ask");
});

test("a secret that was read once is not quoted again when it has changed", async () => {
  const change = () => {
    world.write(".env", "A=1\nB=dummy-secret\n");
    return edit(".env", "A=1", "A=2");
  };
  const world = await createWorld({ script: [read(".env"), change, "Done."], files: { ".env": "A=1\n" } });
  const terminal = await startTiller(world);
  await terminal.submit("go");
  await terminal.answer("may hold secrets", "1");
  await terminal.shows("Done.");
  expect(world.model.requests[2].results[1]).toMatch(/has changed.*keep what changed\.$/);
});

test("outside the project and in what runs later, even acceptEdits asks; --add-dir widens the project", async () => {
  const paths = [
    "v/new.txt",
    ".git/hooks/pre-commit",
    ".tiller/config.yaml",
    "sub/.claude/settings.json",
    ".bashrc",
    "../tmp/added",
  ];
  const prepare = (world) => symlinkSync(world.home, world.path("v"));
  const calls = paths.flatMap((path) => [write(path, ""), bash(`echo x >> ${path}`)]);
  const { verdicts } = await decide(calls, {
    prepare,
    args: [...ACCEPT, "--add-dir", "../tmp"],
    permissions: { allow: ["Edit(./**)"] },
  });
  expect(verdicts).toBe(`${"ask ".repeat(10)}allow allow`);
});

test("a provider's key stays out of commands, the log and requests, wherever it turns up", async () => {
  const env = { MY_KEY: "dummy-key-12345", COPY_OF_IT: "dummy-key-12345" };
  const script = [together(bash("env; cat notes"), read("notes")), write("notes", "masked"), "done"];
  const world = await createWorld({
    script,
    env,
    provider: { apiKeyEnv: "MY_KEY" },
    files: { notes: "key dummy-key-12345\n" },
  });
  const { stdout } = await world.prompt("my key is dummy-key-12345");
  expect(world.model.requests[1].results[0]).not.toContain("COPY_OF_IT");
  expect(
    JSON.stringify([stdout, storedEvents(world), world.model.requests.map((request) => request.body)]),
  ).not.toContain("dummy-key");
  expect(world.read("notes")).toContain("dummy-key");
});

test("thinking that held a key goes back without its signature, which no longer fits", async () => {
  const script = [{ thinking: "It is dummy-key-12345.", ...bash("ls") }, "done"];
  const env = { MY_KEY: "dummy-key-12345" };
  const world = await createWorld({ script, env, protocol: "anthropic", provider: { apiKeyEnv: "MY_KEY" } });
  expect(await world.run(["-p", "go"])).toMatchObject({ stdout: "done\n", stderr: "", code: 0 });
  expect(world.model.requests).toHaveLength(2);
});

test("the placeholder that a local server takes for a key is ordinary text", async () => {
  const world = await createWorld({
    script: [read("notes"), "done"],
    env: { MY_KEY: "lm-studio" },
    provider: { apiKeyEnv: "MY_KEY" },
    files: { notes: "Start lm-studio first.\n" },
  });
  await world.prompt("go");
  expect(world.model.requests[1].results[0]).toContain("Start lm-studio first.");
});

test.each([
  ["permissions:\n  deny:\n    - Read(a)\n    - Bash(rm *\n", /line 4: .*is not a rule/],
  ["permissions:\n  deny: [Bsah(rm *)]\n", /line 2: .*Did you mean bash/],
  ["permissions:\n  deny: [Spark(prod)]\n", /cannot be narrowed/],
  ["permissions:\n  deny: [mcp__db__query(drop *)]\n", /cannot be narrowed/],
])("a rule that could never match stops Tiller", async (text, problem) => {
  const world = await createWorld({ files: { ".tiller/config.yaml": text } });
  expect(await world.run(["-p", "go"])).toMatchObject({ code: 2, stderr: expect.stringMatching(problem) });
});

test("always allow shows one narrow rule a part, stores them on the user's side, and holds in the next session", async () => {
  const world = await createWorld({
    script: [bash("git init -q && git add -A && ls"), "Done.", bash("git add ."), "Again."],
  });
  const terminal = await startTiller(world, [], { columns: 120 });
  await terminal.submit("go");
  await terminal.answer("4. Always allow Bash(git init -q), Bash(git add *) in this project", "4");
  await terminal.shows("Done.");
  expect(readdirSync(world.project)).toEqual([".git"]);
  expect((await world.prompt("more", [])).results[0].status).toBe("ok");
});

test("/permissions lists, changes and explains the rules", async () => {
  const world = await createWorld({ files: { ".tiller/config.yaml": "permissions: { deny: ['Read(/private)'] }" } });
  const terminal = await startTiller(world, [], { columns: 160, rows: 50 });
  for (const [line, result] of [
    ["explain make all", "It would ask. No rule allows it."],
    ["allow Bash(make *)", "Added"],
    ["explain make test", /It would run\. Bash\(make \*\), in .*projects.* allows it/],
    ["explain Read(private/x)", "It would be refused. Read(/private), in .tiller/config.yaml, denies it."],
    ["deny make", "names no tool"],
    ["", /Sandbox +none.*deny +Read\(\/private\) from \.tiller.*allow +Bash\(make \*\)/s],
    ["remove Read(/private)", "Change it there"],
    ["remove Bash(make *)", "Removed"],
    ["explain make install", /Removed.*It would ask/s],
  ]) {
    await terminal.submit(`/permissions ${line}`.trim());
    await terminal.shows(result);
  }
});

test("a question with a time limit is refused when it runs out", async () => {
  const world = await createWorld({
    script: [bash("touch x"), "Gave up."],
    config: { permissions: { questionTimeoutSeconds: 1 } },
  });
  const terminal = await startTiller(world);
  await terminal.submit("go");
  await terminal.shows("It is refused in 1s");
  await terminal.shows("Gave up.");
  expect(storedEvents(world).find((event) => event.type === "question_answered").by).toBe("timeout");
  expect(existsSync(world.path("x"))).toBe(false);
});

test("five Tillers that save at once lose none of it", async () => {
  const world = await createWorld();
  const settings = { images: "off", title: "off", notifications: "off", showThinking: "off", cursor: "drawn" };
  const terminals = await Promise.all(
    Object.entries(settings).map(async (pair) => {
      const terminal = await startTiller(world);
      await terminal.type(`/settings ${pair.join(" ")}`);
      return terminal;
    }),
  );
  for (const terminal of terminals) terminal.press(KEYS.enter);
  await Promise.all(terminals.map((terminal) => terminal.shows("is now")));
  expect(Object.keys(Bun.YAML.parse(readFileSync(world.configFile, "utf8")).ui).sort()).toEqual(
    Object.keys(settings).sort(),
  );
});
