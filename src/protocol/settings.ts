/** The values that a session's settings can take. Kept apart from the schemas, which a launch need not load. */

export const PERMISSION_MODES = ["default", "acceptEdits", "plan", "bypassPermissions"] as const;

export const VERDICTS = ["deny", "ask", "allow"] as const;

/** From least to most reasoning. `auto` leaves it to the model. */
export const THINKING_LEVELS = ["auto", "off", "low", "medium", "high", "xhigh", "max"] as const;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];
