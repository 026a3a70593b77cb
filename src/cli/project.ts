import type { Project } from "../protocol/client.ts";
import type { Places } from "../workspace/places.ts";

export function describeProject(_places: Places, _env: Record<string, string>): Omit<Project, "listModels"> {
  return { findFiles: async () => [], uncommittedChanges: async () => undefined };
}
