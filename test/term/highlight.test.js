import { expect, test } from "bun:test";
import { createHighlighter, languageOfPath } from "../../src/term/highlight.ts";
import { LANGUAGES } from "../../src/term/languages.ts";
import { createTheme } from "../../src/term/theme.ts";

/** Paints by naming the role, so that expectations can be read. */
const named = new Proxy({}, { get: (_, role) => (text) => `${role}‹${text}›` });

function highlight(language, lines, theme = named) {
  const highlighter = createHighlighter(language, theme);
  return lines.map((line) => highlighter.next(line));
}

test("code is painted by role, under a language's name, alias or extension", () => {
  for (const language of ["typescript", "TS", ".ts"]) {
    expect(highlight(language, ['if (a < 1) say("&lt;"); // why'])).toEqual([
      'keyword‹if› (a < number‹1›) function‹say›(string‹"&lt;"›); comment‹// why›',
    ]);
  }
});

test("comments and strings carry on over lines", () => {
  expect(highlight("js", ["/* if", "if */ x = `if", "", "if`; if"])).toEqual([
    "comment‹/* if›",
    "comment‹if */› x = string‹`if›",
    "",
    "string‹if`›; keyword‹if›",
  ]);
  expect(highlight("py", ['"""', "if", '"""', "if"]).slice(1)).toEqual(["string‹if›", 'string‹"""›', "keyword‹if›"]);
});

test("a comment of thousands of lines stays a comment to its end", () => {
  const lines = highlight("c", ["/*", ...Array(3000).fill("return"), "*/ return"]);
  expect(lines.slice(-2)).toEqual(["comment‹return›", "comment‹*/› keyword‹return›"]);
});

test("a script inside HTML is painted as a script", () => {
  expect(highlight("html", ["<script>", "return", "</script>", "return"])).toMatchObject({
    1: "keyword‹return›",
    3: "return",
  });
});

test("peeking at a line changes nothing", () => {
  const highlighter = createHighlighter("js", named);
  expect(highlighter.peek("/* if")).toBe("comment‹/* if›");
  expect(highlighter.next("if")).toBe("keyword‹if›");
});

test("unknown languages and very long lines stay plain", () => {
  for (const language of ["", "klingon", "constructor"]) expect(highlight(language, ["if (1)"])).toEqual(["if (1)"]);
  const long = "if (1) ".repeat(200);
  expect(highlight("js", [long])).toEqual([long]);
});

test.each(Object.keys(LANGUAGES))("%s adds styles and changes no text", (language) => {
  const lines = ["+ a", "# b", "if x = \"<a href='&amp;'>\" /* 漢", "", "  1 */ <b> `", "  "];
  const painted = highlight(language, lines, createTheme("terminal", "16"));
  expect(painted).not.toEqual(lines);
  expect(painted.map((line) => Bun.stripANSI(line))).toEqual(lines);
});

test("a path's language comes from its extension or its whole name", () => {
  const paths = ["src/a.test.tsx", "/x/Dockerfile", "Makefile", "a.py/notes", "LICENSE"];
  expect(paths.map(languageOfPath)).toEqual(["typescript", "dockerfile", "makefile", undefined, undefined]);
});
