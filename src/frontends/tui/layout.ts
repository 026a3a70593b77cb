import type { Preferences } from "../../protocol/preferences.ts";
import { widthOf, wrap } from "../../term/text.ts";
import type { Theme } from "../../term/theme.ts";

/** What every view needs to draw itself. */
export interface Look {
  theme: Theme;
  width: number;
  height: number;
  cwd: string;
  now: number;
  preferences: Preferences;
  /** The key for an action, as a hint would name it, such as "ctrl+o". */
  keyFor(action: string): string;
}

/** Wraps `text` beside a marker, with later rows indented to match. */
export function hanging(marker: string, text: string, width: number): string[] {
  const indent = " ".repeat(widthOf(marker));
  return wrap(text, Math.max(1, width - indent.length)).map((row, index) => (index === 0 ? marker : indent) + row);
}
