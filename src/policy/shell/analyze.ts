import type { ShellAnalysis, Surroundings } from "./analysis.ts";

export function analyzeCommand(_command: string, _surroundings: Surroundings): ShellAnalysis {
  return { parts: [], unclear: "has not been analysed" };
}
