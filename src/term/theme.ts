/** Styles by role. Everything on screen is painted through a theme, so no other module names a colour. */

/** Wraps text in escape codes and closes only what it opened, so styles nest. */
export type Paint = (text: string) => string;

type Role =
  | ("bold" | "italic" | "strike" | "muted" | "faint" | "accent" | "success" | "warning" | "error")
  | ("heading" | "link" | "code" | "added" | "removed")
  | ("keyword" | "string" | "number" | "comment" | "function" | "type" | "property");

export type Theme = Record<Role, Paint>;

function sgr(open: string, close: number): Paint {
  const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
  return (text) => text && start + text.replaceAll(end, end + start) + end;
}

export function createTheme(hasColour: boolean): Theme {
  const colour = (code: number): Paint => (hasColour ? sgr(String(code), 39) : (text) => text);
  const [bold, dim, underline] = [sgr("1", 22), sgr("2", 22), sgr("4", 24)];
  const [red, green, yellow] = [colour(31), colour(32), colour(33)];
  const [blue, magenta, cyan] = [colour(34), colour(35), colour(36)];
  return {
    bold,
    italic: sgr("3", 23),
    strike: sgr("9", 29),
    muted: dim,
    faint: dim,
    accent: cyan,
    success: green,
    warning: yellow,
    error: red,
    heading: (text) => bold(cyan(text)),
    link: (text) => underline(blue(text)),
    code: cyan,
    added: green,
    removed: red,
    keyword: magenta,
    string: green,
    number: yellow,
    comment: dim,
    function: blue,
    type: yellow,
    property: cyan,
  };
}
