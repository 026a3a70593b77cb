/** The themes that come with Tiller, and the shape of a user's own. */

/** The roles that colour text. */
export const TEXT_ROLES = [
  ...(["muted", "faint", "accent", "success", "warning", "error"] as const),
  ...(["heading", "link", "code", "added", "removed", "selected", "match"] as const),
  ...(["keyword", "string", "number", "comment", "function", "type", "property"] as const),
];
export type TextRole = (typeof TEXT_ROLES)[number];

/** The roles that colour what is behind text. */
export const SHADE_ROLES = ["band", "addedLine", "removedLine", "addedWords", "removedWords"] as const;
export type ShadeRole = (typeof SHADE_ROLES)[number];

export const BUILT_IN_THEMES = {
  auto: "Dark or light, to suit the terminal",
  dark: "For a dark background",
  light: "For a light background",
  "dark-high-contrast": "Brighter, with nothing faint",
  "light-high-contrast": "Darker, with nothing faint",
  "dark-colour-blind": "Blue and orange for green and red",
  "light-colour-blind": "Blue and orange for green and red",
  terminal: "Only the terminal's own 16 colours",
};
export type ThemeName = keyof typeof BUILT_IN_THEMES;

/** A colour is `#rrggbb`, `#rgb`, or the name of one of the terminal's own. */
export type ThemeDefinition = { base?: ThemeName } & Partial<Record<TextRole | ShadeRole, string>>;

export type Hue = "red" | "orange" | "yellow" | "green" | "cyan" | "blue" | "magenta" | "grey" | "faintGrey";

/**
 * Mostly from among the 256 colours, whose escape codes are shorter: they are about a third of what a streamed reply
 * sends to the terminal. The background is assumed for as long as the real one is not known.
 */
export const PALETTES: Record<"dark" | "light", Record<Hue | "background", string>> = {
  dark: {
    background: "#16181d",
    red: "#ff8787",
    orange: "#ffaf87",
    yellow: "#ffd787",
    green: "#87d787",
    cyan: "#5fd7d7",
    blue: "#87afff",
    magenta: "#d7afff",
    grey: "#9e9e9e",
    faintGrey: "#767676",
  },
  light: {
    background: "#ffffff",
    red: "#c22b3a",
    orange: "#ab4e0c",
    yellow: "#875f00",
    green: "#1a7538",
    cyan: "#005f87",
    blue: "#005fd7",
    magenta: "#8700af",
    grey: "#626262",
    faintGrey: "#808080",
  },
};

/** Mixed into the background of changed lines. The colours for text would come out grey there. */
export const TINTS = {
  usual: { added: "#22b857", removed: "#f5474f" },
  colourBlind: { added: "#2f86f6", removed: "#f58316" },
};

export const HUES: Record<TextRole, Hue> = {
  muted: "grey",
  faint: "faintGrey",
  accent: "cyan",
  success: "green",
  warning: "yellow",
  error: "red",
  heading: "cyan",
  link: "blue",
  code: "blue",
  added: "green",
  removed: "red",
  selected: "cyan",
  match: "yellow",
  keyword: "magenta",
  string: "green",
  number: "orange",
  comment: "grey",
  function: "blue",
  type: "yellow",
  property: "cyan",
};

export const COLOUR_BLIND_HUES: Record<TextRole, Hue> = {
  ...HUES,
  success: "blue",
  added: "blue",
  error: "orange",
  removed: "orange",
  string: "cyan",
  property: "blue",
};
