/** A real project, and the checkpoints' engine called around real writes and commands, as the gate calls it. */
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { Engine } from "../../src/tools/checkpoints/engine.ts";
import { LIMITS } from "../../src/tools/checkpoints/limits.ts";
import { put, scratchFolder } from "../support/world.js";

export const lines = (...items) => items.map((item) => `${item}\n`).join("");
export const TEN = lines(..."abcdefghij");

/** Every name under `folder`, with its mode and its bytes or target. */
export function snapshot(folder, prefix = "") {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = lstatSync(path);
      const head = `${prefix}${name} ${stats.mode.toString(8)}`;
      if (stats.isDirectory()) return [head, ...snapshot(path, `${prefix}${name}/`)];
      if (stats.isSymbolicLink()) return `${head} -> ${readlinkSync(path)}`;
      return stats.isFile() ? `${head} ${readFileSync(path, "latin1")}` : head;
    });
}

export function shell(cwd, command) {
  const env = { PATH: process.env.PATH, HOME: join(cwd, ".."), GIT_CONFIG_NOSYSTEM: "1" };
  const { exitCode, stdout, stderr } = Bun.spawnSync(["bash", "-ec", command], { cwd, env });
  if (exitCode !== 0) throw new Error(`${command} failed: ${stderr}`);
  return stdout.toString();
}

export function createProject(files = {}, limits = {}) {
  const outside = scratchFolder();
  const [root, folder] = [join(outside, "project"), join(outside, "data")];
  mkdirSync(root);
  for (const [name, content] of Object.entries(files)) put(join(root, name), content);
  const start = () => new Engine({ projectRoot: root, folder }, { ...LIMITS, ...limits });
  const brief = ({ files, conflicts }) => [
    ...files.map(({ effect, path }) => `${effect} ${relative(root, path)}`),
    ...conflicts.map(({ why, path }) => `${relative(root, path)}: ${why}`),
  ];

  const project = {
    root,
    folder,
    outside,
    engine: start(),
    /** Of every call and rewind so far. */
    ids: [],
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), "latin1"),
    has: (name) => lstatSync(join(root, name), { throwIfNoEntry: false }) !== undefined,
    snapshot: () => snapshot(root),
    /** What the user does, unrecorded. */
    user: (command) => shell(root, command),
    restart() {
      project.engine = start();
    },

    /** Resolves with the way to finish the call. */
    async begin(method, argument) {
      const [id, { engine }] = [crypto.randomUUID(), project];
      project.ids.push(id);
      await engine[method](id, argument);
      return (hasFailed = false) => engine.finish(id, hasFailed);
    },
    beginWrite(name, content) {
      const path = project.path(name);
      const before = existsSync(path) ? readFileSync(path) : undefined;
      return project.begin("beginWrite", { path, before, after: Buffer.from(content, "latin1") });
    },
    async write(name, content) {
      const finish = await project.beginWrite(name, content);
      put(project.path(name), Buffer.from(content, "latin1"));
      await finish();
    },
    edit: (name, old, replacement) => project.write(name, project.read(name).replace(old, replacement)),
    async run(command) {
      const finish = await project.begin("beginCommand", command);
      shell(root, command);
      await finish();
    },

    async preview(from = 0) {
      const { edits, commands, cannotUndo } = await project.engine.preview(project.ids.slice(from));
      return { edits: brief(edits), commands: brief(commands), cannotUndo: cannotUndo.join("\n") };
    },
    async rewind({ from = 0, includesCommands = true, keep = [] } = {}) {
      const options = { includesCommands, keep: keep.map(project.path) };
      project.ids.push(await project.engine.revert(project.ids.slice(from), options));
    },
    redo: () => project.rewind({ from: -1 }),
  };
  return project;
}
