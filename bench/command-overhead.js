import { bash } from "../test/support/script.js";
import { BYPASS, createWorld } from "../test/support/world.js";
import { pathOf } from "./file-completion.js";
import { quantile } from "./timing.js";

const STEPS = 21;

/** Each row differs from the one above by one thing, so the difference is what that thing adds. */
const SETUPS = {
  "reading command, no gate or sandbox": { command: "echo", args: BYPASS },
  "+ the gate": { command: "echo", args: [] },
  "+ the sandbox": { command: "echo", args: [], isSandboxed: true },
  "writing command, with its checkpoint": { command: "touch", args: BYPASS },
  "+ the gate and the sandbox": { command: "touch", args: ["--permission-mode", "acceptEdits"], isSandboxed: true },
};

async function measure(project, { command, args, isSandboxed = false }) {
  const asked = [];
  const script = () => (asked.push(performance.now()) > STEPS ? "done" : bash(`${command} f${asked.length}`));
  const world = await createWorld({ script, config: { sandbox: { enabled: isSandboxed } } });
  const { results } = await world.prompt("go", args, { cwd: project });
  if (!results.every((result) => result.status === "ok")) throw new Error(JSON.stringify(results[0]));
  const [first, ...later] = asked.slice(1).map((at, index) => at - asked[index]);
  return { first: quantile([first], 0), later: quantile(later, 0.5) };
}

/** Milliseconds from one request to the next. */
export async function commandOverhead() {
  const rows = {};
  for (const files of [100, 100_000]) {
    const world = await createWorld();
    for (let n = 0; n < files; n++) world.write(pathOf(n), `export const value = ${n};\n`);
    // Files as new as these would be read again at every scan.
    await Bun.sleep(2500);
    for (const [name, setup] of Object.entries(SETUPS)) {
      const { first, later } = await measure(world.project, setup);
      rows[name] = { ...rows[name], [`${files} files: first`]: first, [`${files} files: later, p50`]: later };
    }
  }
  return rows;
}
