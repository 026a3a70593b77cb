/**
 * Agent and user take turns in one project, which has four parts. `wild/` is the agent's alone, and anything goes there.
 * In `shared`, each has lines of their own. In `contested`, their lines may touch. In `made/`, both create files.
 */
import { expect, test } from "bun:test";
import { lstatSync, readdirSync } from "node:fs";
import { relative } from "node:path";
import * as fc from "fast-check";
import { merge } from "../../src/tools/checkpoints/merge.ts";
import { cleanUp, put } from "../support/world.js";
import { createProject, snapshot, TEN } from "./support.js";

const OWNERS = ["edit", "user", "command", "user", "edit", "command"];
const SHARED = OWNERS.map((_, slot) => `<${slot}>\n</${slot}>\n`).join("\xe9\r\n");
const slotPattern = (slot) => new RegExp(`(?<=<${slot}>\n).*(?=</${slot}>)`, "s");

const name = fc.constantFrom("a", "b", "d", "d/a", "d/e", "d/e/a");
const text = fc
  .array(fc.constantFrom("x\n", "x\n", "y\r\n", "\n", "\xff", "\0"), { maxLength: 6 })
  .map((parts) => parts.join(""));
const wildCommand = fc
  .tuple(name, name, fc.nat(10))
  .map(
    ([a, b, choice]) =>
      [
        `echo x >> ${a}`,
        `printf '\\xfe\\0' > ${a}`,
        `rm -rf ${a}`,
        `mv ${a} ${b}`,
        `rm -rf ${a}; mkdir -p ${a}`,
        `rm -rf ${a}; echo file > ${a}`,
        `rm -rf ${a}; ln -s ${b} ${a}`,
        `chmod 700 ${a}`,
        `chmod 755 ${a}`,
        `cp -R ${a} ../../copy; rm -rf ${b}; mv ../../copy ${b}; rm -rf ../../copy`,
        `mkdir -p d/e; echo y > d/e/a`,
      ][choice],
  );
const actor = fc.constantFrom("edit", "command", "user");
const move = (kind, fields, weight) => ({ arbitrary: fc.record({ kind: fc.constant(kind), ...fields }), weight });
const moves = fc.oneof(
  move("wildEdit", { name, text }, 3),
  move("wildCommand", { command: wildCommand }, 4),
  move("slot", { slot: fc.nat(OWNERS.length - 1), text: text.map((bytes) => `${bytes.replaceAll("\0", "")}\n`) }, 6),
  move("contest", { actor, at: fc.nat(5) }, 3),
  move("make", { actor }, 2),
  move("rewind", { to: fc.nat(), includesCommands: fc.boolean() }, 3),
  move("redo", {}, 4),
  move("restart", {}, 1),
);

async function play(script, counts) {
  const project = createProject({
    shared: Buffer.from(SHARED, "latin1"),
    contested: TEN,
    "wild/a": "x\nx\nx\n",
    "wild/d/a": "y\n",
  });
  const observe = () => {
    const made = project.has("made") ? readdirSync(project.path("made")).sort() : [];
    const of = (owner) => ({
      slots: OWNERS.flatMap((each, slot) => (each === owner ? project.read("shared").match(slotPattern(slot))[0] : [])),
      made: made.filter((file) => file.startsWith(owner)).map((file) => project.read(`made/${file}`)),
    });
    return {
      edit: of("edit"),
      command: of("command"),
      user: { ...of("user"), contested: project.read("contested").match(/^(user\d+|.)$/gm) },
      frame: OWNERS.reduce((rest, _, slot) => rest.replace(slotPattern(slot), ""), project.read("shared")),
      wild: snapshot(project.path("wild")),
      contested: (project.read("contested").match(/^(edit|command)\d+$/gm) ?? []).sort(),
    };
  };
  const writeAs = (who, file, content) => {
    if (who === "edit") return project.write(file, content);
    put(who === "user" ? project.path(file) : `${project.outside}/next`, Buffer.from(content, "latin1"));
    return who === "command" && project.run(`mkdir -p "$(dirname ${file})"; cat ../next > ${file}`);
  };
  /** How things were before each of `project.ids`. */
  const moments = [];
  let [canRedo, hasKept] = [false, false];

  async function rewind(from, includesCommands) {
    const [now, then] = [observe(), moments[from]];
    const { edits, commands } = await project.engine.preview(project.ids.slice(from));
    const stillClashes = ({ path }) => !commands.files.some((file) => file.path === path);
    const conflicts = includesCommands
      ? [...edits.conflicts.filter(stillClashes), ...commands.conflicts]
      : edits.conflicts;
    const keep = conflicts.map(({ path }) => relative(project.root, path));
    expect(keep.filter((file) => file !== "contested" && (includesCommands || !file.startsWith("wild/")))).toEqual([]);
    if (keep.length > 0) {
      await expect(project.rewind({ from, includesCommands })).rejects.toThrow("conflict");
      expect(observe()).toEqual(now);
      counts.conflicts++;
    }
    hasKept ||= keep.includes("contested");
    await project.rewind({ from, includesCommands, keep });

    const found = observe();
    expect([found.user, found.frame, found.edit]).toEqual([now.user, SHARED, then.edit]);
    expect(found.command).toEqual((includesCommands ? then : now).command);
    if (includesCommands) expect(found.wild).toEqual(then.wild);
    if (includesCommands && !hasKept) expect(found.contested).toEqual(then.contested);
    if (!Bun.deepEquals(now.user, then.user)) counts.aroundUser++;
  }

  for (const [turn, step] of [...script, { kind: "rewind", to: 0, includesCommands: true }].entries()) {
    const calls = project.ids.length;
    moments[calls] = observe();
    if (step.kind === "wildEdit") {
      if (isWritable(project, step.name)) await project.write(`wild/${step.name}`, step.text);
    } else if (step.kind === "wildCommand") await project.run(`cd wild; (${step.command}) || true`);
    else if (step.kind === "slot") {
      await writeAs(OWNERS[step.slot], "shared", project.read("shared").replace(slotPattern(step.slot), step.text));
    } else if (step.kind === "contest") {
      const rows = project.read("contested").split(/^/m);
      await writeAs(step.actor, "contested", rows.toSpliced(step.at, 0, `${step.actor}${turn}\n`).join(""));
    } else if (step.kind === "make") await writeAs(step.actor, `made/${step.actor}${turn}`, `${turn}`);
    else if (step.kind === "restart") project.restart();
    else if (step.kind === "rewind" && calls > 0) await rewind(step.to % calls, step.includesCommands);
    else if (step.kind === "redo" && canRedo) {
      await rewind(calls - 1, true);
      counts.redos++;
    }
    if (project.ids.length > calls) canRedo = step.kind === "rewind" || step.kind === "redo";
  }
}

/** A write goes to a real path, through folders only. */
function isWritable(project, file) {
  let path = project.path("wild");
  for (const part of file.split("/")) {
    path += `/${part}`;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return !stats || (stats.isFile() && path.endsWith(`wild/${file}`));
  }
  return false;
}

test("rewinds and redos take back the agent's changes byte for byte, and lose none of the user's", async () => {
  const counts = { aroundUser: 0, conflicts: 0, redos: 0 };
  const scripts = fc.array(moves, { minLength: 10, maxLength: 30, size: "max" });
  await fc.assert(
    fc.asyncProperty(scripts, (script) => play(script, counts).finally(cleanUp)),
    { seed: 4, numRuns: 60 },
  );
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(5);
});

test("a merge makes both sides' changes in either order, or none where they touch", () => {
  const change = fc.record({ start: fc.nat(8), removed: fc.nat(2), added: fc.integer({ min: 1, max: 2 }) });
  const base = TEN.split(/^/m);
  const made = (rows, { start, removed, added }, side) => rows.toSpliced(start, removed, `${side}\n`.repeat(added));
  const bytes = (rows) => Buffer.from(rows.join(""));
  fc.assert(
    fc.property(change, change, (one, other) => {
      const [first, second] = one.start <= other.start ? [one, other] : [other, one];
      const [upper, lower] = [made(base, first, "upper"), made(base, second, "lower")];
      const expected = first.start + first.removed < second.start ? bytes(made(lower, first, "upper")) : undefined;
      expect(merge(bytes(base), bytes(upper), bytes(lower))).toEqual(expected);
      expect(merge(bytes(base), bytes(lower), bytes(upper))).toEqual(expected);
    }),
    { seed: 4, numRuns: 500 },
  );
});
