/** `tiller __sandbox ...`: the parts of the sandbox that need a process of their own. */
import { tidy } from "./janitor.ts";
import { relay } from "./relay.ts";

export async function runHelper([job, port]: string[]): Promise<number> {
  if (job === "tidy") await tidy(await Bun.stdin.text());
  else if (job === "relay") await relay(Number(port));
  else throw new Error("__sandbox is for Tiller's own use.");
  return 0;
}
