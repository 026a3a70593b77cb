/** The loopback that a session's commands share. A holder owns it, and ends when Tiller does. */

const START_TIMEOUT_MS = 5000;

export interface Network {
  /** Of a process that is in it. */
  pid: number;
  /** Goes before a program that is to join it. */
  join: string[];
  isHeld(): boolean;
  close(): Promise<void>;
}

export async function openNetwork(bwrap: string, nsenter: string): Promise<Network> {
  const isolation = ["--unshare-user", "--unshare-net", "--cap-drop", "ALL", "--ro-bind", "/", "/"];
  const holder = Bun.spawn([bwrap, ...isolation, "/bin/sh", "-c", "echo $$; read -r _", "tiller-network"], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "pipe", "pipe"],
  });
  const timer = setTimeout(() => process.kill(-holder.pid, "SIGKILL"), START_TIMEOUT_MS);
  const { value: line = [] } = await holder.stdout.getReader().read();
  const pid = Number(Buffer.from(line).toString());
  const complaint = pid ? undefined : (await new Response(holder.stderr).text()).trim() || "it did not start";
  clearTimeout(timer);
  if (complaint) throw new Error(complaint);

  return {
    pid,
    join: [nsenter, "--target", String(pid), "--user", "--net", "--preserve-credentials", "--"],
    isHeld: () => holder.exitCode === null && holder.signalCode === null,
    async close() {
      await holder.stdin.end();
      await holder.exited;
    },
  };
}
