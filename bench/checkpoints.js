import { bash, read } from "../test/support/script.js";
import { startTiller } from "../test/support/terminal.js";
import { BYPASS, createWorld } from "../test/support/world.js";
import { pathOf } from "./file-completion.js";
import { echoTimes, quantile } from "./timing.js";

const PAIRS = 51;
const FILLER = Array.from({ length: 60 }, (_, line) => `export const value${line} = ${line ** 3};\n`).join("");

/** Both commands are built into the shell, and only the second gets a checkpoint. */
const commandAt = (step) => (step % 2 ? `echo ${step}` : `echo ${step} > out`);

async function measure(files) {
  let asked = [];
  const script = () => (asked.push(performance.now()) > 2 * PAIRS ? "done" : bash(commandAt(asked.length - 1)));
  const world = await createWorld({ script });
  for (let n = 0; n < files; n++) world.write(pathOf(n), `// ${n}\n${FILLER}`);
  const stepTimes = async () => {
    asked = [];
    await world.prompt();
    return asked.slice(1).map((at, step) => at - asked[step]);
  };
  const [firstEver] = await stepTimes();
  const [first, ...later] = await stepTimes();
  const [reading, writing] = [0, 1].map((parity) => later.filter((_, step) => step % 2 === parity));

  // With no baseline yet, the first call starts on one in the background.
  const fresh = await createWorld({ script: [read(pathOf(0)), "Read it."] });
  const terminal = await startTiller(fresh, BYPASS, { cwd: world.project });
  await terminal.submit("go");
  await terminal.shows("Read it.");
  const echoes = await echoTimes(terminal, 70);
  return {
    "first command ever, ms": quantile([firstEver], 0),
    "first after a restart, ms": quantile([first], 0),
    "added to later ones, p50, ms": quantile([quantile(writing, 0.5) - quantile(reading, 0.5)], 0),
    "key echo during the baseline, p90, ms": quantile(echoes, 0.9),
  };
}

export async function checkpoints() {
  return { "100 files": await measure(100), "100,000 files": await measure(100_000) };
}
