/** Styles by role. Everything on screen is painted through a theme, so no other module names a colour. */
import {
  COLOUR_BLIND_HUES,
  HUES,
  type Hue,
  PALETTES,
  type ShadeRole,
  TEXT_ROLES,
  type TextRole,
  type ThemeDefinition,
  TINTS,
} from "./themes/built-in.ts";
import {
  type ColourDepth,
  extendedCode,
  inkOn,
  isDark,
  legible,
  mix,
  nearestGrey,
  parseHex,
  type Rgb,
  TERMINAL_COLOURS,
} from "./themes/colours.ts";

export { BUILT_IN_THEMES, type ThemeDefinition } from "./themes/built-in.ts";
export { type ColourDepth, colourDepth, type Rgb } from "./themes/colours.ts";

/** Wraps text in escape codes and closes only what it opened, so styles nest. */
export type Paint = (text: string) => string;

/**
 * `band`, `addedLine` and `removedLine` shade a row from where its text starts to the window's edge. They erase to
 * there instead of padding, so that a resize has nothing to wrap. Apply them last, to a row that is already laid out.
 */
export type Theme = Record<TextRole | ShadeRole | "bold" | "italic" | "strike", Paint>;

/** The parameters of the escape code that selects each role's colour. A role that has none is missing. */
type Codes = Partial<Record<TextRole | ShadeRole, string>>;

const DIM = "2";
/** Contrast ratios. WCAG asks 4.5 for text, 3 for lines and signs, and 7 for its highest level. */
const CONTRAST = { text: 4.5, faint: 3, high: 7 };
/** How much of its colour a shade takes. The rest is the background. */
const STRENGTH = { band: 0.07, line: 0.13, words: 0.32 };

const plain: Paint = (text) => text;
const [bold, italic, underline, strike] = [sgr("1", 22), sgr("3", 23), sgr("4", 24), sgr("9", 29)];

/** While `background` is not known, `auto` keeps to the terminal's own colours, which suit whatever it is. */
export function createTheme(choice: string | ThemeDefinition, depth: ColourDepth, background?: Rgb): Theme {
  const { base = "auto", ...own } = typeof choice === "string" ? { base: choice } : choice;
  const codes = baseCodes(base, depth, background);
  for (const [role, colour] of Object.entries<string | undefined>(own)) {
    const code = colour && ownCode(colour, !Object.hasOwn(HUES, role), depth);
    if (code) codes[role as keyof Codes] = code;
  }
  return paintsOf(codes);
}

function baseCodes(name: string, depth: ColourDepth, background?: Rgb): Codes {
  const [hues, tints] = name.endsWith("colour-blind") ? [COLOUR_BLIND_HUES, TINTS.colourBlind] : [HUES, TINTS.usual];
  const isHighContrast = name.endsWith("high-contrast");
  const side = name === "auto" ? background && (isDark(background) ? "dark" : "light") : name.split("-")[0];
  if ((side !== "dark" && side !== "light") || depth === "none" || depth === "16") {
    return byRole((role) => terminalCode(hues[role], depth, isHighContrast));
  }

  const palette = PALETTES[side];
  const page = background ?? parseHex(palette.background);
  const raised = mix(page, inkOn(page), STRENGTH.band);
  const band = depth === "256" ? nearestGrey(raised) : raised;
  const shade = (colour: Rgb): string => `48;${extendedCode(colour, depth)}`;
  const tint = (role: keyof typeof tints, share: number): string => shade(mix(page, parseHex(tints[role]), share));
  const ink = (hue: Hue): string => {
    const ratio = isHighContrast ? CONTRAST.high : hue === "faintGrey" ? CONTRAST.faint : CONTRAST.text;
    return `38;${extendedCode(legible(parseHex(palette[hue]), band, ratio, depth), depth)}`;
  };
  const inks = new Map<Hue, string>();
  const text = byRole((role) => inks.getOrInsertComputed(hues[role], ink));
  // Among 256 colours there are subtle greys, but no subtle tints. And any tint costs some contrast.
  if (depth === "256" || isHighContrast) return { ...text, band: shade(band) };
  return {
    ...text,
    band: shade(band),
    addedLine: tint("added", STRENGTH.line),
    removedLine: tint("removed", STRENGTH.line),
    addedWords: tint("added", STRENGTH.words),
    removedWords: tint("removed", STRENGTH.words),
  };
}

function terminalCode(hue: Hue, depth: ColourDepth, isHighContrast: boolean): string | undefined {
  if (hue === "grey" || hue === "faintGrey") return isHighContrast ? undefined : DIM;
  return ownCode(hue === "orange" ? "yellow" : hue, false, depth);
}

/** Nothing for a colour that the terminal cannot show. */
function ownCode(colour: string, isShade: boolean, depth: ColourDepth): string | undefined {
  if (depth === "none") return undefined;
  const [first, index] = [isShade ? 40 : 30, TERMINAL_COLOURS.indexOf(colour)];
  if (index >= 0) return String(index < 8 ? first + index : first + 60 + (index - 8));
  return depth === "16" ? undefined : `${first + 8};${extendedCode(parseHex(colour), depth)}`;
}

function paintsOf(codes: Codes): Theme {
  const text = byRole((role): Paint => {
    const code = codes[role];
    return code ? sgr(code, code === DIM ? 22 : 39) : plain;
  });
  const shaded = (code?: string): Paint | undefined => (code ? sgr(code, 49) : undefined);
  const toEdge = (code?: string): Paint | undefined =>
    code ? both(sgr(code, 49), (row) => `\x1b[K${row}`) : undefined;
  return {
    ...text,
    bold,
    italic,
    strike,
    heading: both(bold, text.heading),
    link: both(underline, text.link),
    selected: both(bold, text.selected),
    match: both(bold, both(underline, text.match)),
    band: toEdge(codes.band) ?? plain,
    addedLine: toEdge(codes.addedLine) ?? plain,
    removedLine: toEdge(codes.removedLine) ?? text.removed,
    addedWords: shaded(codes.addedWords) ?? underline,
    removedWords: shaded(codes.removedWords) ?? underline,
  };
}

function byRole<Value>(valueFor: (role: TextRole) => Value): Record<TextRole, Value> {
  return Object.fromEntries(TEXT_ROLES.map((role) => [role, valueFor(role)])) as Record<TextRole, Value>;
}

function sgr(open: string, close: number): Paint {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return (text) => text && start + text.replaceAll(end, end + start) + end;
}

function both(outer: Paint, inner: Paint): Paint {
  return (text) => outer(inner(text));
}
