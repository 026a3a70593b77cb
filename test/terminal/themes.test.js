import { expect, test } from "bun:test";
import { dirname, join } from "node:path";
import { BUILT_IN_THEMES, colourDepth, createTheme } from "../../src/term/theme.ts";
import { TEXT_ROLES } from "../../src/term/themes/built-in.ts";
import { listUserThemes, loadUserTheme } from "../../src/workspace/themes.ts";
import { cellAt, tellBackground } from "../support/colours.js";
import { edit, read } from "../support/script.js";
import { openTerminal } from "../support/terminal.js";
import { BYPASS, createWorld, put, scratchFolder } from "../support/world.js";

const BACKGROUNDS = {
  dark: ["#000000", "#1e1e1e", "#002b36", "#282a36", "#2e3440", "#300a24"],
  light: ["#ffffff", "#fdf6e3", "#eff1f5", "#fbf1c7"],
};
const TRUECOLOR = { COLORTERM: "truecolor" };

const rgb = (colour) => (typeof colour === "number" ? rgbOf256(colour) : Bun.color(colour, "[rgb]"));

function contrast(...colours) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, share, n) => sum + share * linear(colour[n] / 255), 0);
  const [darker, lighter] = colours.map(luminance).sort((a, b) => a - b);
  return (lighter + 0.05) / (darker + 0.05);
}

function colourOf(paint) {
  const [, exact, index] = /[34]8;(?:2;([\d;]+)|5;(\d+))m/.exec(paint("x")) ?? [];
  return index ? rgbOf256(index) : exact?.split(";").map(Number);
}

function rgbOf256(index) {
  if (index >= 232) return Array(3).fill(8 + 10 * (index - 232));
  return [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + 40 * level);
}

/** A session that has made one edit, on a terminal with this background. */
async function afterEdit({ background, env, theme, themeFile }) {
  const script = [read("a.js"), edit("a.js", "limit = 10", "limit = 25"), "Raised."];
  const files = { "a.js": "const limit = 10;\n" };
  const world = await createWorld({ script, files, env, config: { ui: { theme } } });
  if (themeFile) put(join(dirname(world.configFile), `themes/${theme}.yaml`), themeFile);
  const terminal = openTerminal(world, BYPASS);
  if (background) tellBackground(terminal, background);
  await terminal.ready();
  await terminal.submit("raise it");
  await terminal.shows("Raised.");
  return terminal;
}

test("every theme's text has enough contrast on popular backgrounds, and on the shades made from them", () => {
  const names = Object.keys(BUILT_IN_THEMES).filter((name) => name !== "terminal");
  const faults = [];
  for (const name of names) {
    for (const background of BACKGROUNDS[name.split("-")[0]] ?? Object.values(BACKGROUNDS).flat()) {
      for (const depth of ["256", "truecolor"]) {
        const theme = createTheme(name, depth, rgb(background));
        const check = (role, surface, least) => {
          const ratio = contrast(
            colourOf(theme[role]),
            surface === "page" ? rgb(background) : colourOf(theme[surface]),
          );
          if (!(ratio >= least)) faults.push(`${name}, ${depth}, ${background}: ${role} on ${surface} has ${ratio}`);
        };
        for (const role of TEXT_ROLES) {
          const least = name.endsWith("high-contrast") ? 7 : role === "faint" ? 3 : 4.5;
          for (const surface of ["page", "band"]) check(role, surface, least);
          if (role === "faint" || !colourOf(theme.addedWords)) continue;
          for (const surface of ["addedLine", "removedLine"]) check(role, surface, 4);
          for (const surface of ["addedWords", "removedWords"]) check(role, surface, 3);
        }
      }
    }
  }
  expect(faults).toEqual([]);
});

test("the colour-blind themes tell good from bad by how blue they are", () => {
  for (const name of ["dark-colour-blind", "light-colour-blind"]) {
    const theme = createTheme(name, "truecolor");
    const blueness = (role) => colourOf(theme[role])[2] - colourOf(theme[role])[0];
    expect(Math.min(blueness("added"), blueness("success"))).toBeGreaterThan(100);
    expect(Math.max(blueness("removed"), blueness("error"))).toBeLessThan(-100);
    expect(createTheme(name, "16").added("x")).toBe("\x1b[34mx\x1b[39m");
  }
});

test.each([
  [{ NO_COLOR: "1", ...TRUECOLOR }, "none"],
  [{ NO_COLOR: "", TERM: "xterm-256color" }, "256"],
  [{ TERM: "xterm-kitty" }, "truecolor"],
  [{ TERM: "linux" }, "16"],
])("the environment %j has %s colours", (env, depth) => {
  expect(colourDepth(env)).toBe(depth);
});

test.each(["#002b36", "#fdf6e3"])("on %s, the theme and its shades follow the background", async (background) => {
  const terminal = await afterEdit({ background, env: TRUECOLOR });
  expect(contrast(rgb(cellAt(terminal, "✓ Edit").ink), rgb(background))).toBeGreaterThan(4.5);

  const [start, edge] = [0, 79].map((offset) => cellAt(terminal, "❯ raise it", offset));
  expect(edge).toMatchObject({ text: "", shade: start.shade });
  expect(contrast(rgb(start.shade), rgb(background))).toBeWithin(1.05, 1.3);

  const [line, word] = ["limit = 25", "25;"].map((text) => cellAt(terminal, text).shade);
  expect(new Set([undefined, line, word, cellAt(terminal, "limit = 10").shade]).size).toBe(4);
  expect(cellAt(terminal, "const limit = 25").ink).toBeDefined();
});

test.each([
  ["a background that is not known", { env: TRUECOLOR }],
  ["16 colours", { env: { TERM: "linux" }, theme: "dark", background: "#000000" }],
])("with %s, only the terminal's own colours are used", async (_, setup) => {
  const terminal = await afterEdit(setup);
  expect(cellAt(terminal, "✓ Edit").ink).toBe(2);
  expect(terminal.output).not.toMatch(/\x1b\[[34]8;/);
});

test("with NO_COLOR, signs and underlines still tell what changed", async () => {
  const terminal = await afterEdit({ background: "#000000", env: { NO_COLOR: "1", ...TRUECOLOR } });
  expect(terminal.output).not.toMatch(/\x1b\[(3|4|9|10)\d[;m]/);
  expect(terminal.screen()).toMatch(/1 - const limit = 10;\n +1 \+ const limit = 25;/);
  expect(["limit = 25", "25;"].map((text) => cellAt(terminal, text).isUnderlined)).toEqual([false, true]);
});

test("a user's theme changes its roles and takes the rest from its base, with or without quotes", async () => {
  const themeFile = 'base: light\nsuccess: #f80 # orange\nband: "#eeeeff"\naccent: brightBlue\n';
  const terminal = await afterEdit({ env: TRUECOLOR, theme: "mine", themeFile });
  expect(cellAt(terminal, "✓ Edit").ink).toBe("#ff8800");
  expect(cellAt(terminal, "❯ raise it")).toMatchObject({ ink: 12, shade: "#eeeeff" });
  expect(rgb(cellAt(terminal, "const limit = 25").ink)).toEqual(colourOf(createTheme("light", "truecolor").keyword));
});

test.each([
  ["base: dark\naccent: #ff88zz\n", /mine\.yaml, line 2: accent: expected a colour such as #ff8800/],
  ["accent: 123456\n", /line 1: accent: expected a colour/],
  ['accent: "red\\e[2J"\n', /line 1: accent: expected a colour/],
  ["\nacent: red\n", /line 2: acent is not a setting/],
  ["base: solarized\n", /line 1: base: .*"dark"/],
])("the mistake in the theme %j is named with its line", async (text, message) => {
  const configFolder = scratchFolder();
  put(join(configFolder, "themes/mine.yaml"), text);
  await expect(loadUserTheme({ configFolder }, "mine")).rejects.toThrow(message);
});

test("only files in the themes folder are themes", async () => {
  const places = { configFolder: scratchFolder() };
  expect(await listUserThemes(places)).toEqual([]);
  for (const file of ["config.yaml", "themes/sea.yaml", "themes/notes.txt"]) put(join(places.configFolder, file), "");
  expect(await listUserThemes(places)).toEqual(["sea"]);
  await expect(loadUserTheme(places, "../config")).rejects.toThrow(/no theme named "\.\.\/config".*terminal, sea\./);
});
