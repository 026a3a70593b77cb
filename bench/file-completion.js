import { startTiller } from "../test/support/terminal.js";
import { createWorld } from "../test/support/world.js";
import { quantile, timeUntilShown } from "./timing.js";

export const pathOf = (n) => `packages/part${n % 100}/src/area${Math.floor(n / 100) % 50}/module${n}_view.ts`;

async function measure(files) {
  const world = await createWorld();
  for (let n = 0; n < files; n++) world.write(pathOf(n), "");
  const terminal = await startTiller(world, [], { columns: 120 });
  const times = [];
  for (let n = 0; n < 21; n++) {
    const wanted = Math.floor((files * (n + 0.5)) / 21);
    times.push(await timeUntilShown(terminal, pathOf(wanted), () => terminal.press(`@mod${wanted}_v`)));
    terminal.press("\x15");
    await terminal.hides("module");
  }
  return {
    "first match, ms": quantile(times.splice(0, 1), 0),
    "later matches p50, ms": quantile(times, 0.5),
    "p90, ms": quantile(times, 0.9),
  };
}

export async function fileCompletion() {
  return { "1,000 files": await measure(1000), "100,000 files": await measure(100_000) };
}
