/** How a user likes the front ends. These come from config, and never enter a session's log. */

export const CURSORS = ["terminal", "drawn"] as const;

export interface Preferences {
  /** A theme's name, or `auto` to follow the terminal's background. */
  theme: string;
  showThinking: boolean;
  fullscreen: boolean;
  plain: boolean;
  /** `drawn` paints the caret, for terminals that hide or misplace their own. */
  cursor: (typeof CURSORS)[number];
  images: boolean;
  /** The window's title, and its progress indicator. */
  title: boolean;
  notifications: boolean;
  /** A run at least this long is announced when it ends. */
  notifyAfterSeconds: number;
}

export const DEFAULT_PREFERENCES: Preferences = {
  theme: "auto",
  showThinking: true,
  fullscreen: false,
  plain: false,
  cursor: "terminal",
  images: true,
  title: true,
  notifications: true,
  notifyAfterSeconds: 15,
};

/** By focus, then by key: the name of an action, or `none`. */
export type KeyOverrides = Record<string, Record<string, string>>;
