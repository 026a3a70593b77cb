import type { SessionState } from "../../../protocol/state.ts";
import type { Frame } from "../../../term/frame.ts";
import type { Action } from "../keys.ts";
import type { Look } from "../layout.ts";

export class Fullscreen {
  scroll(_action: Action): void {}

  render(_state: SessionState, _look: Look, bottom: Frame): Frame {
    return bottom;
  }
}
