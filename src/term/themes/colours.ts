/** Arithmetic on colours, and the escape codes that select them. */

export type Rgb = readonly [red: number, green: number, blue: number];

/** How many colours the terminal shows, or is allowed to. */
export type ColourDepth = "none" | "16" | "256" | "truecolor";

export const BLACK: Rgb = [0, 0, 0];
export const WHITE: Rgb = [255, 255, 255];

/** The terminal's own colours, in the order of their codes. */
export const TERMINAL_COLOURS = [
  ...["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"],
  ...["brightBlack", "brightRed", "brightGreen", "brightYellow"],
  ...["brightBlue", "brightMagenta", "brightCyan", "brightWhite"],
];

const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];
const NUDGES = 20;

export function colourDepth({ NO_COLOR, COLORTERM = "", TERM = "" }: Record<string, string | undefined>): ColourDepth {
  if (NO_COLOR || TERM === "dumb") return "none";
  if (/^(truecolor|24bit)$/.test(COLORTERM) || /direct|kitty|ghostty|alacritty|wezterm|foot/.test(TERM))
    return "truecolor";
  return TERM.includes("256") ? "256" : "16";
}

export const parseHex = (hex: string): Rgb => Bun.color(hex, "[rgb]") ?? BLACK;

export function mix(from: Rgb, to: Rgb, share: number): Rgb {
  const channel = (index: 0 | 1 | 2): number => Math.round(from[index] + (to[index] - from[index]) * share);
  return [channel(0), channel(1), channel(2)];
}

export const isDark = (background: Rgb): boolean => contrast(background, WHITE) > contrast(background, BLACK);

/** Black or white, whichever stands out more. */
export const inkOn = (background: Rgb): Rgb => (isDark(background) ? WHITE : BLACK);

/** The colour as the terminal will show it, made lighter or darker if that is what it takes to reach the contrast. */
export function legible(colour: Rgb, background: Rgb, ratio: number, depth: ColourDepth): Rgb {
  const ink = inkOn(background);
  for (let nudge = 0; nudge < NUDGES; nudge++) {
    const nudged = mix(colour, ink, nudge / NUDGES);
    const shown = depth === "256" ? nearestOf256(nudged).colour : nudged;
    if (contrast(shown, background) >= ratio) return shown;
  }
  return ink;
}

/** Of the 256 colours, the grey that is about as bright. */
export function nearestGrey([red, green, blue]: Rgb): Rgb {
  const level = Math.round(0.3 * red + 0.6 * green + 0.1 * blue);
  return nearestOf256([level, level, level]).colour;
}

/** What follows `38;` or `48;` in an escape code: the short form, unless that would lose something. */
export function extendedCode(colour: Rgb, depth: ColourDepth): string {
  const nearest = nearestOf256(colour);
  return depth === "truecolor" && !Bun.deepEquals(nearest.colour, colour)
    ? `2;${colour.join(";")}`
    : `5;${nearest.index}`;
}

/** From 1 to 21, as WCAG defines it. */
function contrast(a: Rgb, b: Rgb): number {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

function luminance([red, green, blue]: Rgb): number {
  const linear = (value: number): number => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}

/** After the terminal's own 16 come a cube of 216 colours, and 24 greys. */
function nearestOf256(wanted: Rgb): { index: number; colour: Rgb } {
  const index = Number(/(\d+)m/.exec(Bun.color([...wanted], "ansi-256") ?? "")?.[1]);
  const level = (step: number): number =>
    index >= 232 ? 8 + 10 * (index - 232) : (CUBE_LEVELS[Math.floor((index - 16) / step) % 6] ?? 0);
  return { index, colour: [level(36), level(6), level(1)] };
}
