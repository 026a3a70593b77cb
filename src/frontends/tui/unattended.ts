import { DEFAULT_PREFERENCES } from "../../protocol/preferences.ts";
import { reduce } from "../../protocol/reduce.ts";
import { createTheme } from "../../term/theme.ts";
import type { Opening } from "../interactive/environment.ts";
import { print } from "../print/output.ts";
import { TranscriptPrinter } from "./transcript-printer.ts";

/** Runs one prompt and prints its transcript as plain lines, where there is no terminal to draw on. */
export async function printRun({ client, prompt, notices, quit }: Omit<Opening, "environment">): Promise<void> {
  let state = await client.snapshot();
  const transcript = new TranscriptPrinter(state);
  const look = {
    theme: createTheme("auto", "none"),
    width: 100,
    height: 100,
    cwd: state.cwd,
    now: Date.now(),
    preferences: DEFAULT_PREFERENCES,
    keyFor: () => "",
  };
  const printLines = (lines: string[]): Promise<boolean> =>
    print(lines.map((line) => `${Bun.stripANSI(line)}\n`).join(""));

  await printLines(notices);
  await client.send({ type: "prompt", runId: crypto.randomUUID(), content: [{ type: "text", text: prompt }] });
  for await (const updates of client.follow(state.seq, quit)) {
    state = updates.reduce(reduce, state);
    await printLines(transcript.advance(state, look));
    if (state.transcript?.entry.kind === "end") return;
  }
}
