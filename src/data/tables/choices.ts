/** What a query can choose after a file's name, as in 'book.xlsx#Sales#dates=dmy'. */

export interface Choices {
  sheet?: string;
  dates?: "dmy" | "mdy";
  decimal?: "point" | "comma";
  /** The line of the columns' names, or 0 for none. */
  header?: string;
  rows?: "all";
  types?: "text";
  encoding?: string;
  /** What comes before a quote inside quotes. */
  escape?: "quote" | "backslash";
  /** Not written by the query: the columns that other files make text, in lower case. */
  texts?: string[];
  /** Not written by the query: it is one of Spark's parts, which have nothing above or under their header but data. */
  isPart?: boolean;
}

const FORMS: Record<string, [RegExp, string] | undefined> = {
  sheet: [/./, "a sheet's name"],
  dates: [/^(dmy|mdy)$/, "dmy or mdy"],
  decimal: [/^(point|comma)$/, "point or comma"],
  header: [/^\d{1,2}$/, "a line's number under 100, or 0 for no header"],
  rows: [/^all$/, "all"],
  types: [/^text$/, "text"],
  escape: [/^(quote|backslash)$/, "quote or backslash"],
  encoding: [/^[\w-]+$/, "a name such as windows-1252"],
};

export function parseChoices(parts: string[]): Choices {
  const choices: Record<string, string> = {};
  for (const part of parts) {
    const [, key = "", value = ""] = /^(\w+)=(.*)$/.exec(part) ?? [];
    const [form, expected] = (Object.hasOwn(FORMS, key) && FORMS[key]) || [];
    if (form && !form.test(value)) throw new Error(`#${key} takes ${expected}.`);
    if (form) choices[key] = value;
    // A sheet's name may hold a # of its own.
    else choices.sheet = choices.sheet === undefined ? part : `${choices.sheet}#${part}`;
  }
  return choices;
}
