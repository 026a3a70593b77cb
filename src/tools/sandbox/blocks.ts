/** Guesses from a confined command's output whether the sandbox stood in its way. */
import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Confinement } from "../../core/sandbox.ts";

const NO_WRITE = /read-only file system|\bEROFS\b|resource busy|\bEBUSY\b/i;
const NO_NETWORK =
  /network is unreachable|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|(could not|couldn't|unable to) resolve (host|proxy)|temporary failure (in name resolution|resolving)|nodename nor servname|UnknownHostException|dial (tcp|udp):? (lookup|\[::1\]:53)/i;
const NO_ACCESS = /^.*(permission denied|operation not permitted|unsupported file type|\b(EACCES|EPERM)\b).*$/gim;
/** What is in a hidden folder seems not to be there. */
const NO_FILE = /^.*(no such file|\bENOENT\b).*$/gim;
/** Seatbelt has this one error for all that it refuses. */
const NOT_PERMITTED = /operation not permitted|\bEPERM\b/i;
const NO_SERVER = /connection refused|\bECONNREFUSED\b|(couldn't|could not|cannot|can't) connect to/i;

export const WAY_OUT = "If it needs more than the sandbox allows, call bash again with outside_sandbox and a reason.";

export interface Block {
  cause: string;
  /** The same words are as often about something else. */
  isDoubtful?: boolean;
}

export function findBlock(output: string, { hidden }: Confinement): Block | undefined {
  if (NO_WRITE.test(output))
    return { cause: "It can write only to the project, less protected paths, and to $TMPDIR." };
  if (NO_NETWORK.test(output)) return { cause: "It has no network." };
  const [refused = "", missed = ""] = [NO_ACCESS, NO_FILE].map((lines) => output.match(lines)?.join("\n"));
  const isMeant = (path: string): boolean => mentions(refused, basename(path)) || missed.includes(`${path}/`);
  const secret = hidden.find((path) => isMeant(path) && existsSync(path));
  if (secret) return { cause: `It hides ${basename(secret)}, which may hold secrets.` };
  if (NOT_PERMITTED.test(output)) return { cause: "It gives commands no privileges.", isDoubtful: true };
  if (process.platform === "linux" && NO_SERVER.test(output)) {
    return { cause: "It cannot reach servers or sockets outside, even on localhost.", isDoubtful: true };
  }
  return undefined;
}

/** As a whole name in a path. */
const mentions = (text: string, name: string): boolean =>
  text.includes(name) && new RegExp(String.raw`(?<![\w.-])${RegExp.escape(name)}(?![\w.-])`).test(text);
