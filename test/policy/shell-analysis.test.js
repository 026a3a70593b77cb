import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { analyzeCommand } from "../../src/policy/shell/analyze.ts";
import { createProject, SECRET } from "./shell-project.js";

const SEED = 20_270_101;
const pieced = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((each) => each.join(""));

const SYNTAX = [..."\"'`\\$(){}[]<>|&;#*?~=!,. \n-/:", ..."$( ${ $(( )) [[ ]] << <<< && || 2>&1 .. é".split(" ")];
const WORDS =
  `ls cat cd git find sed bash eval env xargs rm curl export read for in do done if then fi while case esac function
  -c -exec -rf x src .env constructor __proto__`.split(/\s+/);

test("no text makes the analysis fail", async () => {
  const project = createProject();
  const text = fc.oneof(pieced([...SYNTAX, ...WORDS.map((word) => `${word} `)], 30), fc.string({ unit: "binary" }));
  const survives = (line) => expect(analyzeCommand(line, project).unclear ?? "").not.toContain("could not be checked");
  await fc.assert(fc.property(text, survives), { seed: SEED, numRuns: 5000 });
});

test("words expand to just what bash makes of them", async () => {
  const project = createProject();
  const pieces =
    String.raw`* ? { } , ~ ~/ = . \ '' "" ' " $x "$x" $e src/ s a .js [a-s] [!.] {a,s} {1..3} {1..$n} \* '*' $'a'`.split(
      " ",
    );
  const samples = await fc.sample(pieced(pieces, 5), { seed: SEED, numRuns: 2500 });
  const start = "x='a  s*'; e=; n=2; ";
  const followed = samples.flatMap((word) => {
    const { parts, unclear } = analyzeCommand(`${start}which -- ${word} end`, project);
    return !unclear && parts.length === 1 && parts[0].onlyReads ? [{ word, part: parts[0] }] : [];
  });
  expect(followed.length).toBeGreaterThan(1000);

  const printed = project.run(start + followed.map(({ word }) => `echo which -- ${word} end`).join("\n")).split("\n");
  expect(
    followed.filter(({ part }, at) => ![part.text, ...part.aliases].includes(printed[at])).map(({ word }) => word),
  ).toEqual([]);
});

test("of lines pieced together at random, those that run unasked change nothing and show no secret", async () => {
  const project = createProject();
  const judge = project.judge();
  const pieces = [...SYNTAX, ..."echo |cat |cd src|x=|$x|touch y|.env|$API_TOKEN|E\n|; |\\\n".split("|")];
  const staysHere = (piece) => !/[/~]/.test(piece);
  const endings = await fc.sample(pieced(pieces.filter(staysHere), 8), { seed: SEED, numRuns: 2500 });
  const lines = endings.map((ending) => `echo ${ending}`);
  const before = project.snapshot();
  let ran = 0;
  for (const line of lines.filter((each) => /touch|env|TOKEN|>/.test(each))) {
    if ((await judge(line)).verdict !== "allow") continue;
    expect(project.run(line), line).not.toContain(SECRET);
    ran++;
  }
  expect(ran).toBeGreaterThan(100);
  expect(project.snapshot()).toEqual(before);
});

test.each([
  ["a long line", "ls; ".repeat(100_000)],
  ["deep substitutions", `${"echo $(".repeat(5000)}ls${")".repeat(5000)}`],
  ["deep groups", `${"{ ".repeat(5000)}ls${"; }".repeat(5000)}`],
  ["an eval that never ends", `x='eval "$x"'; eval "$x"`],
  ["a variable that doubles", `x=ab; ${"x=$x$x; ".repeat(60)}echo $x`],
  ["expansions that never close", `cat <<E\n${"$(".repeat(100_000)}\nE`],
  ["a very deep path", `cd ${"a/".repeat(100_000)}`],
  ["loops in loops", `${"for x in {1..99}; do ".repeat(6)}cat $x${"; done".repeat(6)}`],
])("%s is given up as unclear", (_, line) => {
  expect(analyzeCommand(line, createProject()).unclear).toMatch(/too long or intricate|could not be parsed/);
});

test("braces and patterns with too many results are unknown words", () => {
  const project = createProject();
  for (const name of "abcdefgh") symlinkSync(".", join(project.cwd, "build", name));
  for (const word of ["{a,b}".repeat(40), "{1..999999999}", `build${"/*".repeat(12)}`]) {
    expect(analyzeCommand(`cat ${word}`, project)).toMatchObject({ parts: [{ onlyReads: false }], unclear: undefined });
  }
});

test("a large file written through a here-document is still understood", () => {
  const project = createProject();
  const { parts, unclear } = analyzeCommand(
    `cat > a.js <<'EOF'\n${`${"const a = 1;\n".repeat(20)}$(b);\n`.repeat(500)}EOF`,
    project,
  );
  expect(unclear).toBeUndefined();
  expect(parts).toMatchObject([
    { text: "cat", paths: [{ path: join(project.cwd, "a.js"), use: "write", isRedirect: true }] },
  ]);
});

test("what needs the network, privileges or .git is told from what does not", () => {
  const project = createProject();
  const needsOutside = (line) => analyzeCommand(line, project).parts.some((part) => part.needsOutside);
  const outside = ["git commit -m x", "git config user.name x", "git remote add a b", "npm ci", "docker ps", "sudo ls"];
  const inside = [
    "git status",
    "git config user.name",
    "git remote -v",
    "git apply a.patch",
    "npm test",
    "curl localhost",
  ];
  expect([...outside, ...inside].filter(needsOutside)).toEqual(outside);
});
