/** What the dialogs that come before a session have in common. */
import type { Input } from "../../term/input.ts";
import { sanitize } from "../../term/sanitize.ts";

const SIGNALS = ["SIGTERM", "SIGHUP", "SIGINT"] as const;

/** Holds the terminal that `open` takes until `finish` is called, or a signal backs out for the user. */
export function askBeforeSession<T>(open: (finish: (value?: T) => void) => { close(): void }): Promise<T | undefined> {
  return new Promise((resolve) => {
    const finish = (value?: T): void => {
      for (const signal of SIGNALS) process.off(signal, backOut);
      terminal.close();
      resolve(value);
    };
    const backOut = (): void => finish();
    for (const signal of SIGNALS) process.on(signal, backOut);
    const terminal = open(finish);
  });
}

export function editSecret(secret: string, input: Input): string {
  if (input.kind === "key" && input.name === "backspace") return secret.slice(0, -1);
  if (input.kind === "key" && input.name === "ctrl+u") return "";
  // Keys are printable ASCII: anything else came along with the paste.
  return secret + sanitize(input.text ?? "").replace(/[^!-~]/g, "");
}
