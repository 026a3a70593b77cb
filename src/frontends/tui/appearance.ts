import type { Preferences } from "../../protocol/preferences.ts";
import {
  BUILT_IN_THEMES,
  colourDepth,
  createTheme,
  type Rgb,
  type Theme,
  type ThemeDefinition,
} from "../../term/theme.ts";
import type { Environment } from "../interactive/environment.ts";

/** The theme in force. It is made again when the choice changes, or the terminal tells its background. */
export class Appearance {
  #choice: string | ThemeDefinition = "auto";
  #made?: { background?: Rgb; theme: Theme };

  /** Rejects, and changes nothing, for a theme that is missing or has a mistake. */
  async choose({ theme }: Preferences, environment: Environment): Promise<void> {
    this.#choice = Object.hasOwn(BUILT_IN_THEMES, theme) ? theme : await environment.loadUserTheme(theme);
    this.#made = undefined;
  }

  themeOn(background: Rgb | undefined): Theme {
    if (!this.#made || this.#made.background !== background) {
      this.#made = { background, theme: createTheme(this.#choice, colourDepth(process.env), background) };
    }
    return this.#made.theme;
  }
}
