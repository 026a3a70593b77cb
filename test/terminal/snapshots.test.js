/** After a deliberate change, run `npm test -- snapshots --update-snapshots`, and read what changed. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { version } from "../../package.json";
import { bash, call, edit, read, together } from "../support/script.js";
import { startTiller } from "../support/terminal.js";
import { createWorld, put } from "../support/world.js";

const FILES = {
  "retry.py": 'def delay(attempt):\n    """Seconds to wait before trying again."""\n    return 1 * attempt\n',
  "client.py": "from retry import delay\n",
};

const ANSWER = `## Retries now back off

Each wait is **twice** the one before, as [the guide](https://example.com/retries) advises, and \`delay\` never exceeds 30 seconds.

1. Double the wait
   - starting from two seconds
     - and counting from the first failure
2. Stop at the cap

> A request that is not idempotent is still never sent a second time.

| Attempt | 待ち時間 | Why |
|--:|:-:|:--|
| 1 | 2 秒 | Most faults pass at once |
| 5 | 30 秒 | The cap keeps a long outage from stalling the client |

\`\`\`sh
python -m pytest tests/test_retry.py --maxfail=1 --quiet
\`\`\`

That is all.`;

const usage = { input: 3000, output: 100 };
const SCRIPT = [
  {
    thinking: "The delay probably grows too slowly, so I should read it and its callers first.",
    ...together(read("retry.py"), read("client.py"), call("grep", { pattern: "delay" })),
  },
  { text: "The wait grows by one second at a time.", ...edit("retry.py", "1 * attempt", "min(2**attempt, 30)") },
  bash("seq -f 'test %g passed' 8; echo 'lint: 1 warning'; exit 1"),
  { text: ANSWER },
].map((reply) => ({ ...reply, usage }));

/** The terminal's rows, scrollback included, without what differs from run to run. */
function rowsOf({ emulator }) {
  const buffer = emulator.buffer.active;
  const rows = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString().trimEnd());
  const steady = rows
    .join("\n")
    .replace(version, "VERSION")
    .replace(/ · \d+s\b|\n\nDone in \d+s/g, "")
    .replace(/[⠀-⣿]/g, "⠋");
  return `\n${steady.trim()}\n`;
}

test.each([40, 80, 160])("a session at %d columns", async (columns) => {
  const world = await createWorld({ script: SCRIPT });
  const cwd = join(world.home, "fetcher");
  for (const [path, content] of Object.entries(FILES)) put(join(cwd, path), content);
  const terminal = await startTiller(world, [], { columns, rows: 40, cwd });
  const snap = async (name, lastRow) => {
    await terminal.shows(lastRow);
    await terminal.until(() => !terminal.emulator.modes.synchronizedOutputMode);
    expect(rowsOf(terminal)).toMatchSnapshot(name);
  };

  terminal.press("/th");
  await snap("the command menu", "/theme");
  terminal.press("\x15The client gives up too early when the server is busy. Make it back off.\r");
  await snap("a question", "esc to refuse");
  await terminal.answer("retry.py", "1");
  await terminal.shows("That is all.");
  await terminal.hides("to stop");
  await snap("the answer", "Ask for a change");
});
