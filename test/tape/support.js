import { join } from "node:path";
import { openTape } from "../../src/tape/play.ts";
import { BYPASS, createWorld, until } from "../support/world.js";

export const linesOf = (text) => text.split("\n").filter(Boolean).map(JSON.parse);

/** Every update of a tape, in the order that it plays them. */
export async function updatesOn(path) {
  return (await Array.fromAsync((await openTape(path, { speed: 0 })).follow(0))).flat();
}

/**
 * Records one run of the executable. `scriptOf` gets `inPieces(text, length)`, which sends each piece only once Tiller
 * has printed the one before, so that the tape has the same deltas every time.
 */
export async function record(scriptOf, { prompt = "go", args = BYPASS, ...options } = {}) {
  let [printed, sent] = ["", 0];
  const deltasPrinted = () => printed.match(/"kind":"(?:text|thinking)"/g)?.length ?? 0;
  async function* inPieces(text, length) {
    for (const piece of text.match(new RegExp(`.{1,${length}}`, "gsu"))) {
      sent = deltasPrinted() + 1;
      yield piece;
      await until(() => deltasPrinted() >= sent);
    }
  }
  const world = await createWorld({ ...options, script: scriptOf(inPieces) });
  const tape = join(world.root, "session.tape");
  const child = world.spawn(["-p", prompt, "--output-format", "stream-json", "--record", tape, ...args]);
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) printed += text;
  return { world, tape, printed: linesOf(printed), stderr: await child.stderr.text(), code: await child.exited };
}
