import type { SessionState } from "../../../protocol/state.ts";
import type { Frame } from "../../../term/frame.ts";
import type { Input } from "../../../term/input.ts";
import type { Action } from "../keys.ts";
import type { Look } from "../layout.ts";

export class Pager {
  get isTyping(): boolean {
    return false;
  }

  handle(action: Action | undefined, _input: Input): "close" | undefined {
    return action === "cancel" || action === "transcript" || action === "interrupt" ? "close" : undefined;
  }

  render(_state: SessionState, _look: Look): Frame {
    return { rows: [] };
  }
}
