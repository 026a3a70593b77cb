/** The executable on a real pseudo-terminal, seen through a terminal emulator. */
import xterm from "@xterm/headless";
import { defer, TILLER, until } from "./world.js";

export const KEYS = {
  enter: "\r",
  escape: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  pageDown: "\x1b[6~",
  ctrlC: "\x03",
  ctrlD: "\x04",
  ctrlZ: "\x1a",
};

export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

/** `command` replaces Tiller, for a test that needs a shell around it. */
export function openTerminal(world, args = [], { columns = 80, rows = 24, env, cwd = world.project, command } = {}) {
  const emulator = new xterm.Terminal({ cols: columns, rows, scrollback: 100_000, allowProposedApi: true });
  const decoder = new TextDecoder();
  const child = Bun.spawn(command ?? [TILLER, ...args], {
    cwd,
    env: { ...world.env, ...env },
    terminal: {
      cols: columns,
      rows,
      data(_, bytes) {
        const text = decoder.decode(bytes, { stream: true });
        terminal.output += text;
        emulator.write(text);
      },
    },
  });
  emulator.onData((reply) => child.terminal.closed || child.terminal.write(reply));
  defer(async () => {
    child.kill("SIGKILL");
    await child.exited;
    child.terminal.close();
  });

  const linesFrom = (first, joinWrapped) => {
    const buffer = emulator.buffer.active;
    const lines = [];
    for (let y = first; y < buffer.length; y++) {
      const line = buffer.getLine(y);
      // On the alternate screen, the emulator keeps cells that a narrower window no longer shows.
      const text = line.translateToString(!(joinWrapped && buffer.getLine(y + 1)?.isWrapped), 0, emulator.cols);
      lines.push(joinWrapped && line.isWrapped ? lines.pop() + text : text);
    }
    return lines
      .map((line) => line.trimEnd())
      .join("\n")
      .trimEnd();
  };
  const holds = (text, wanted) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text));

  const terminal = {
    child,
    emulator,
    /** Every byte that the program wrote. */
    output: "",
    screen: () => linesFrom(emulator.buffer.active.baseY, false),
    /** Scrollback and screen, as a copy of them would read. */
    history: () => linesFrom(0, true),
    count: (text) => terminal.history().split(text).length - 1,
    cursor: () => ({ row: emulator.buffer.active.cursorY, column: emulator.buffer.active.cursorX }),
    press: (keys) => child.terminal.write(keys),
    until: (condition, what = String(condition)) => until(condition, () => `${what} on:\n${terminal.screen()}`),
    shows: (wanted) => terminal.until(() => holds(terminal.screen(), wanted), wanted),
    hides: (wanted) => terminal.until(() => !holds(terminal.screen(), wanted), `the end of ${wanted}`),
    ready: () =>
      terminal.until(
        () =>
          terminal.screen().includes("Ask for a change") &&
          (emulator.buffer.active.type === "alternate" || /^Tiller \d/m.test(terminal.history())),
        "the editor",
      ),
    async type(text) {
      terminal.press(text);
      await terminal.shows(text.slice(-20).trim());
    },
    async submit(text) {
      await terminal.type(text);
      terminal.press(KEYS.enter);
    },
    /** Waits for a question about `subject` to take keys, answers it, and waits for it to go. */
    async answer(subject, key) {
      const asking = () =>
        holds(
          terminal
            .screen()
            .split("\n")
            .filter((row) => row.startsWith("┃"))
            .join("\n"),
          subject,
        );
      await terminal.until(
        () => asking() && terminal.screen().includes("esc to refuse"),
        `a question about ${subject}`,
      );
      terminal.press(key);
      await terminal.hides("esc to refuse");
    },
    resize(width, height) {
      emulator.resize(width, height);
      child.terminal.resize(width, height);
    },
  };
  return terminal;
}

export async function startTiller(world, args, options) {
  const terminal = openTerminal(world, args, options);
  await terminal.ready();
  return terminal;
}
