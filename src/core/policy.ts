/** The port to the rules that decide whether a call may run. */
import type { Access, Grant, PermissionMode } from "../protocol/permissions.ts";

export type Decision =
  { verdict: "allow" } | { verdict: "ask"; offer?: Grant; why?: string } | { verdict: "deny"; why: string };

export type Policy = (access: Access, session: { mode: PermissionMode; grants: readonly Grant[] }) => Decision;
