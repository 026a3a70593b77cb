/** Decides about one access. Reading inside the project is free; the rest needs the mode, a grant or the user. */
import { relative, sep } from "node:path";
import { isInside } from "../core/paths.ts";
import type { Decision, Policy } from "../core/policy.ts";
import type { Grant } from "../protocol/permissions.ts";

/** What is written in these can run later or grant rights, so no blanket permission covers them. */
const PROTECTED_FOLDERS = new Set([".git", ".tiller"]);
const OUTSIDE = "It is outside the project.";
const ALLOW: Decision = { verdict: "allow" };

export function createPolicy(projectRoot: string): Policy {
  return (access, { mode, grants }) => {
    if (mode === "bypassPermissions") return ALLOW;
    if (mode === "plan" && access.kind !== "read") return { verdict: "deny", why: "Plan mode lets nothing change." };
    const askUnlessGranted = (offer: Grant, why?: string): Decision =>
      grants.some((grant) => Bun.deepEquals(grant, offer)) ? ALLOW : { verdict: "ask", offer, why };

    switch (access.kind) {
      case "read":
        return isInside(projectRoot, access.path)
          ? ALLOW
          : askUnlessGranted({ kind: "read", path: access.path }, OUTSIDE);
      case "execute":
        return askUnlessGranted({ kind: "command", command: access.command, cwd: access.cwd });
      case "write": {
        if (!isInside(projectRoot, access.path)) return { verdict: "ask", why: OUTSIDE };
        const names = relative(projectRoot, access.path).toLowerCase().split(sep);
        const guarded = names.find((name) => PROTECTED_FOLDERS.has(name));
        if (guarded) return { verdict: "ask", why: `What is in ${guarded} can run programs later.` };
        return mode === "acceptEdits" ? ALLOW : askUnlessGranted({ kind: "edits" });
      }
    }
  };
}
