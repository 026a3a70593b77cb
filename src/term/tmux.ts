/** Whether this is inside a tmux that would pass Shift+Enter on as a plain Enter. */
export async function tmuxLacksExtendedKeys(): Promise<boolean> {
  if (!process.env.TMUX || !Bun.which("tmux")) return false;
  const asked = Bun.spawn(["tmux", "show-options", "-sv", "extended-keys"], { stderr: "ignore", timeout: 1000 });
  return (await new Response(asked.stdout).text()).trim() === "off";
}
