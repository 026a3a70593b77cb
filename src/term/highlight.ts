/**
 * Colours sanitized code a line at a time, at a cost that does not grow with the lines before. Only styles are added,
 * and each line closes its own.
 */
import type { HLJSApi } from "highlight.js";
import { findLanguage, LANGUAGES } from "./languages.ts";
import type { Theme } from "./theme.ts";

/** Longer lines are left plain: they are data or minified, and some grammars take quadratic time over them. */
const MAX_LINE = 500;
const MAX_CONTEXT = 1000;
/** Parsing context again may cost this many characters, plus so many for each character of code. Then it is dropped. */
const FIRST_ALLOWANCE = 8000;
const ALLOWANCE_PER_CHARACTER = 4;

/** By highlight.js scope. `null` is plain text inside something coloured, and an unlisted scope inherits. */
const ROLES: Record<string, keyof Theme | null> = {
  keyword: "keyword",
  meta: "keyword",
  name: "keyword",
  "selector-tag": "keyword",
  string: "string",
  regexp: "string",
  code: "string",
  number: "number",
  literal: "number",
  symbol: "number",
  bullet: "number",
  comment: "comment",
  title: "function",
  section: "function",
  "selector-class": "function",
  "selector-id": "function",
  type: "type",
  built_in: "type",
  "title class_": "type",
  attr: "property",
  attribute: "property",
  property: "property",
  variable: "property",
  "template-variable": "property",
  addition: "added",
  deletion: "removed",
  subst: null,
};

const HTML_TOKEN = /<span class="(?:hljs-)?([^"]*)">|<\/span>|\n|[^<\n]+/g;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

export interface Highlighter {
  next(line: string): string;
  /** What `next` would return, for a line that is not complete yet. */
  peek(line: string): string;
}

/** Code in a language that is not known stays plain. */
export function createHighlighter(languageOrExtension: string, theme: Theme): Highlighter {
  const language = findLanguage(languageOrExtension.replace(/^\./, ""));
  /** The lines that opened the comments, strings and so on that are still open. They are parsed again with each line. */
  let context = "";
  let allowance = FIRST_ALLOWANCE;

  function highlight(line: string): { painted: string; context: string } {
    if (!language || !line || line.length > MAX_LINE) return { painted: line, context };
    const source = `${context}${line}\n`;
    const html = engineFor(language).highlight(source, { language, ignoreIllegals: true }).value;
    const { painted, openBefore, openThroughout, openAfter } = paintLastLine(html, theme);
    if (openAfter === 0) return { painted, context: "" };
    const changesNothing = openBefore === openThroughout && openAfter === openThroughout;
    return { painted, context: changesNothing ? context : source };
  }

  return {
    peek: (line) => highlight(line).painted,
    next(line) {
      const result = highlight(line);
      if (line) allowance += line.length * ALLOWANCE_PER_CHARACTER - context.length;
      context = result.context.length <= Math.min(allowance, MAX_CONTEXT) ? result.context : "";
      return result.painted;
    },
  };
}

export function languageOfPath(path: string): string | undefined {
  return findLanguage(path.split(/[/.]/).at(-1) ?? "");
}

const engines = new Map<string, HLJSApi>();

/** Each language has an engine to itself, or its colours would depend on which others had been loaded before. */
function engineFor(language: string): HLJSApi {
  let engine = engines.get(language);
  if (engine) return engine;
  engine = (require("highlight.js/lib/core") as HLJSApi).newInstance();
  for (const name of [language, ...(LANGUAGES[language]?.embeds ?? [])]) {
    const grammar = LANGUAGES[name]?.load();
    if (grammar) engine.registerLanguage(name, grammar);
  }
  engines.set(language, engine);
  return engine;
}

/** A line, and how many spans are open around it. */
interface PaintedLine {
  painted: string;
  openBefore: number;
  openThroughout: number;
  openAfter: number;
}

function paintLastLine(html: string, theme: Theme): PaintedLine {
  const roles: (keyof Theme | null)[] = [];
  let line = { painted: "", openBefore: 0, openThroughout: 0, openAfter: 0 };
  let last = line;
  for (const [token, scope] of html.matchAll(HTML_TOKEN)) {
    const role = roles.at(-1) ?? null;
    if (scope !== undefined) {
      const key = Object.hasOwn(ROLES, scope) ? scope : (scope.split(" ")[0] ?? "");
      roles.push(ROLES[key] === undefined ? role : ROLES[key]);
    } else if (token === "</span>") {
      roles.pop();
      line.openThroughout = Math.min(line.openThroughout, roles.length);
    } else if (token === "\n") {
      last = { ...line, openAfter: roles.length };
      line = { painted: "", openBefore: roles.length, openThroughout: roles.length, openAfter: 0 };
    } else {
      const text = token.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity);
      line.painted += role ? theme[role](text) : text;
    }
  }
  return last;
}
