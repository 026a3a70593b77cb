/** The prompt of a headless run: its arguments, then whatever is piped in. */
import { isatty } from "node:tty";
import { warn } from "../frontends/print/output.ts";
import { SetupError } from "../workspace/user-files.ts";

/** Programs often start Tiller with a pipe that they never write to or close. */
const FIRST_BYTE_WAIT_MS = 2000;
const LARGEST_INPUT_BYTES = 10 * 1024 * 1024;

export async function readPrompt(words: string[]): Promise<string> {
  const [wantsInput, typed] = [words.includes("-"), words.filter((word) => word !== "-").join(" ")];
  const piped = wantsInput || !isatty(0) ? await readInput(wantsInput || !typed.trim()) : "";
  const prompt = [typed, piped].filter((text) => text.trim()).join("\n\n");
  if (!prompt) throw new SetupError("There is no prompt. Give one as an argument, or pipe it in.");
  return prompt;
}

async function readInput(isAwaited: boolean): Promise<string> {
  const reader = Bun.stdin.stream().getReader();
  const first = reader.read();
  let next = await (isAwaited ? first : Promise.race([first, Bun.sleep(FIRST_BYTE_WAIT_MS)]));
  if (!next)
    await warn(
      `nothing was piped in within ${FIRST_BYTE_WAIT_MS / 1000} s, so going on without. Add "-" to wait for it.`,
    );

  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0; next?.value; next = await reader.read()) {
    size += next.value.length;
    if (size > LARGEST_INPUT_BYTES) {
      throw new SetupError(
        "The piped input is over the limit of 10 MB. Save it to a file, and name that in the prompt.",
      );
    }
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}
