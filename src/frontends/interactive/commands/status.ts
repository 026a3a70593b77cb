import { version } from "../../../../package.json";
import { counted, formatDuration, formatTokens } from "../../../protocol/describe.ts";
import { inputTokens, totalOf } from "../../../protocol/spending.ts";
import type { SessionState } from "../../../protocol/state.ts";
import { formatCost, shortPath } from "../format.ts";
import type { SlashCommand } from "./command.ts";

export const status: SlashCommand = {
  name: "status",
  summary: "Show the model, mode, context and set-up",
  async run(_, { state, view, environment, client }) {
    const { settings, run, waiting } = state;
    const rows: [string, string][] = [
      [
        "State",
        run
          ? `running for ${formatDuration(Date.now() - run.since)}, ${counted(waiting.length, "message")} waiting`
          : "idle",
      ],
      ["Model", settings.model],
      ["Thinking", settings.thinking],
      ["Mode", settings.mode],
      ["Sandbox", (await client.permissions?.describe())?.sandbox ?? "none"],
      ["Context", describeContext(state)],
      ...spendingRows(state),
      ["Folder", shortPath(state.cwd)],
      ["Config", environment.configFiles.map((path) => shortPath(path, state.cwd)).join(", ") || "none"],
      ...((await client.commands?.status()) ?? []),
    ];
    view.show({ kind: "table", title: `Tiller ${version}`, rows });
  },
};

export const session: SlashCommand = {
  name: "session",
  summary: "Show this session's id, size and edits",
  async run(_, controller) {
    const entries = await controller.wholeTranscript();
    const { state, view, client, environment } = controller;
    const count = (kind: string): number => entries.filter((entry) => entry.kind === kind).length;
    const changes = Object.entries(state.changes).map(
      ([path, { added, removed }]) => `${shortPath(path, state.cwd)} +${added} −${removed}`,
    );
    const rows: [string, string][] = [
      ["Id", client.sessionId],
      ["Name", state.name ?? "none"],
      ["Folder", shortPath(state.cwd)],
      ["Size", `${counted(count("prompt"), "prompt")}, ${counted(count("call"), "tool call")}`],
      ...spendingRows(state),
      ["Edits made", changes.join("\n") || "none"],
    ];
    if (environment.wayBack) rows.push(["Resume", environment.wayBack(client.sessionId)]);
    view.show({ kind: "table", title: "Session", rows });
  },
};

function describeContext({ contextTokens, settings: { contextWindow } }: SessionState): string {
  return `${formatTokens(contextTokens)} of ${contextWindow ? formatTokens(contextWindow) : "an unknown number of"} tokens`;
}

function spendingRows({ spending }: SessionState): [string, string][] {
  const spent = totalOf(spending);
  const { usage } = spent;
  const input = `${formatTokens(inputTokens(usage))} in (${formatTokens(usage.cacheRead)} from cache)`;
  return [
    ["Tokens", `${input}, ${formatTokens(usage.output)} out`],
    ["Cost", formatCost(spent)],
  ];
}
