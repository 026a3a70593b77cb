import { basename } from "node:path";
import type { CommandPart, ShellAnalysis, Surroundings } from "./analysis.ts";
import { Findings, TooComplex } from "./findings.ts";
import { Shell } from "./shell.ts";
import { Walker } from "./walker.ts";

/** A pattern would pass on the first as a flag, and the second makes git take a folder for a repository. */
const STEERING_FILE = /^(-|HEAD$)/i;

/** Never throws, and its work is bounded: whatever stops it makes the line unclear. */
export function analyzeCommand(command: string, surroundings: Surroundings): ShellAnalysis {
  const findings = new Findings();
  try {
    new Walker(findings, surroundings).walkText(command, Shell.start(surroundings));
  } catch (error) {
    const isBound = error instanceof TooComplex || error instanceof RangeError;
    findings.giveUp(isBound ? "is too long or intricate to check" : `could not be checked (${error})`);
  }
  const { parts } = findings;
  // Each part was looked at with the files as they are now.
  if (parts.length > 1 && parts.some(writesSteeringFile))
    findings.giveUp("makes a file that could change what the rest does");
  return { parts, unclear: findings.unclear };
}

function writesSteeringFile({ paths }: CommandPart): boolean {
  return paths.some(({ path, use }) => use === "write" && STEERING_FILE.test(basename(path)));
}
