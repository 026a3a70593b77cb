import { describe, expect, test } from "bun:test";
import { MarkdownStream } from "../../src/term/markdown/stream.ts";
import { createTheme } from "../../src/term/theme.ts";

const theme = createTheme("terminal", "16");
const { bold, italic, strike, code, heading, link, muted, faint, keyword } = theme;
const hyperlink = (text, address) => `\x1b]8;;${address}\x1b\\${text}\x1b]8;;\x1b\\`;
const plain = (rows) => rows.map((row) => Bun.stripANSI(row));
const open = (width = 80, maxRows = 20) => new MarkdownStream({ width, maxRows, theme });

function styled(source, width) {
  const stream = open(width);
  return [...stream.push(source), ...stream.end()];
}

const shown = (source, width) => plain(styled(source, width));

describe("blocks", () => {
  test("one blank line parts blocks, and none surrounds them", () => {
    expect(shown("\n\n# Title #\none\ntwo\n\n\n\n***\nSteps:\n- a\nafter\n\n\n", 9)).toEqual([
      "Title",
      "",
      "one",
      "two",
      "",
      "─────────",
      "",
      "Steps:",
      "",
      "• a",
      "",
      "after",
    ]);
    expect(shown(" \n\n")).toEqual([]);
  });

  test("headings are styled by level, and an underline makes one", () => {
    expect(styled("## a\n### b\nc\nd\n===\n#tag")).toEqual([
      heading("a"),
      "",
      bold("b"),
      "",
      "c",
      "",
      heading("d"),
      "",
      "#tag",
    ]);
  });

  test("lists nest, keep their numbers and hang their text", () => {
    const source =
      "9. one two three four\n10. five\n    - six seven eight\n      * nine\n\n    more\n- [x] done\n- [ ] to do\n-";
    expect(shown(source, 18).join("\n")).toBe(`\
9. one two three
   four
10. five
    ◦ six seven
      eight
      • nine

    more
☑ done
☐ to do
•`);
  });

  test("lists nest however sloppily they are indented", () => {
    expect(shown("1. a\n  - b\n    - c\n            - d\n2. e")).toEqual([
      "1. a",
      "   ◦ b",
      "     • c",
      "       ◦ d",
      "2. e",
    ]);
  });

  test("quotes keep their bar on every row", () => {
    expect(shown("> one two three\n>\n> - a\n> > b\n\nc", 10)).toEqual([
      "│ one two",
      "│ three",
      "│",
      "│ • a",
      "│",
      "│ │ b",
      "",
      "c",
    ]);
  });

  test("margins give way in a narrow window", () => {
    expect(shown("- ab cd ef\n  - 漢字漢", 7)).toEqual(["• ab cd", "  ef", "◦ 漢字", "  漢"]);
    expect(shown("# ab\n1. 漢c", 1)).toEqual(["a", "b", "", "1", ".", "漢", "c"]);
  });
});

describe("code", () => {
  test("is highlighted between faint lines", () => {
    expect(styled("```js\nreturn\n```")).toEqual([faint("╭─ js"), keyword("return"), faint("╰─")]);
  });

  test("can be copied: at column 0, unpadded and unwrapped, even in a list or quote", () => {
    const command = `curl ${"-v ".repeat(50)}\\`;
    const expected = ["╭─ sh", command, "", "  **x**", "╰─"];
    expect(shown(`1. Run:\n   \`\`\`sh\n   ${command}\n\n     **x**\n   \`\`\`\n2. b`, 20)).toEqual([
      "1. Run:",
      ...expected,
      "2. b",
    ]);
    expect(shown(`> ~~~sh\n> ${command}\n>\n>   **x**`, 7)).toEqual(expected);
  });

  test("ends only at its own fence", () => {
    expect(shown("````\n```\n~~~~\n````\na")).toEqual(["╭─", "```", "~~~~", "╰─", "", "a"]);
    expect(shown("1. ```\n   a\nb\n```\nc")).toEqual(["1.", "╭─", "a", "b", "╰─", "", "c"]);
  });

  test("may be indented instead, but not right under prose", () => {
    expect(shown("    a\n\n      b\n\nc\n    d")).toEqual(["╭─", "a", "", "  b", "╰─", "", "c", "d"]);
  });
});

describe("tables", () => {
  const source =
    "| name | count | note |\n|:-:|--:|---|\n| 状态 | 1 | one two three four |\n| `a|b` | 22 | x<br>y | z |";

  test("are aligned in cells, and keep surplus cells", () => {
    expect(shown(source).join("\n")).toBe(`\
┌──────┬───────┬────────────────────┐
│ name │ count │ note               │
├──────┼───────┼────────────────────┤
│ 状态 │     1 │ one two three four │
│ a|b  │    22 │ x                  │
│      │       │ y | z              │
└──────┴───────┴────────────────────┘`);
  });

  test("wrap their widest columns to fit", () => {
    expect(shown(source, 29).join("\n")).toBe(`\
┌──────┬───────┬────────────┐
│ name │ count │ note       │
├──────┼───────┼────────────┤
│ 状态 │     1 │ one two    │
│      │       │ three four │
├──────┼───────┼────────────┤
│ a|b  │    22 │ x          │
│      │       │ y | z      │
└──────┴───────┴────────────┘`);
  });

  test("become records where a box cannot fit", () => {
    expect(shown("a | b\n-|-\n1 | 漢\n2 | 3", 7)).toEqual([
      "a, b",
      "───────",
      "a: 1",
      "b: 漢",
      "───────",
      "a: 2",
      "b: 3",
    ]);
  });

  test("are finished row by row once taller than the live area, in the same columns", () => {
    const stream = open(80, 5);
    expect(stream.push("| n |\n|---|\n| 1 |\n")).toEqual([]);
    expect(plain(stream.push("| 2 |\n"))).toEqual([
      "┌──────────┐",
      "│ n        │",
      "├──────────┤",
      "│ 1        │",
      "│ 2        │",
    ]);
    expect(plain(stream.push("| 123456789 |\n"))).toEqual(["│ 12345678 │", "│ 9        │"]);
    expect(plain(stream.tail())).toEqual(["└──────────┘"]);
  });
});

describe("inline text", () => {
  test.each([
    ["**a** *b* _c_ ~~d~~ `*e*`", `${bold("a")} ${italic("b")} ${italic("c")} ${strike("d")} ${code("*e*")}`],
    ["**注意：**这是**“引用”**的", `${bold("注意：")}这是${bold("“引用”")}的`],
    ["\\*a\\* &lt;&copy;&gt; `&lt;`", `*a* <©> ${code("&lt;")}`],
    ["a&#27;[2Jb&#x9b;&#8238;c", "a[2Jbc"],
    ["[docs](https://a.b/?x&amp;y)", hyperlink(`${link("docs")} ${muted("(https://a.b/?x&y)")}`, "https://a.b/?x&y")],
    ["[a@b.c](mailto:a@b.c)", hyperlink(link("a@b.c"), "mailto:a@b.c")],
    ["![logo](file:///a.png)", hyperlink(`${link("logo")} ${muted("(file:///a.png)")}`, "file:///a.png")],
    ['[a](javascript:b "c")', `${link("a")} ${muted('(javascript:b "c")')}`],
    ["(https://a.b/_c_/d).", `(${hyperlink(link("https://a.b/_c_/d"), "https://a.b/_c_/d")}).`],
  ])("%s", (source, expected) => {
    expect(styled(source)).toEqual([expected]);
  });

  test.each(["Array<T> <b>*</b> <!-- c -->", "a_b_c __init__.py 2 * 3 * 4", "1~2 or 3~4", "[a]: b", "**open", "a \\"])(
    "%s is shown as written",
    (source) => {
      expect(styled(source)).toEqual([source]);
    },
  );

  test("emphasis spans source lines, and the cuts in a long one", () => {
    expect(styled("**a\nb** c")).toEqual([bold("a"), `${bold("b")} c`]);
    expect(styled(`**${"word ".repeat(200)}word**`, 4)).toEqual(Array(201).fill(bold("word")));
  });
});

describe("while streaming", () => {
  test.each([
    ["a **bo", [`a ${bold("bo")}`]],
    ["a **bold*", [`a ${bold("bold")}`]],
    ["a `co", [`a ${code("co")}`]],
    ["a **", ["a"]],
    ["[a](b", [`${link("a")} ${muted("(b)")}`]],
    ["a\n-", ["a"]],
    ["##", []],
    ["```js\nreturn", [keyword("return")]],
    ["```js\na\n``", []],
  ])("the preview of %j hides half-typed marks", (source, expected) => {
    const stream = open();
    stream.push(source);
    expect(stream.tail()).toEqual(expected);
  });

  test("a table is previewed as one from its first line", () => {
    const stream = open();
    stream.push("| ab | cd |\n| --");
    expect(plain(stream.tail())).toEqual(["┌────┬────┐", "│ ab │ cd │", "└────┴────┘"]);
  });

  test("a long paragraph is finished as it goes, in full rows", () => {
    const stream = open(19);
    const finished = stream.push("word ".repeat(1000));
    expect(finished.length).toBeGreaterThan(230);
    expect([...finished, ...stream.tail()]).toEqual(Array(250).fill("word word word word"));
  });

  test("a new width applies to what is not finished", () => {
    const stream = open(80);
    stream.push("one two three");
    stream.resize(7, 20);
    expect(stream.tail()).toEqual(["one two", "three"]);
    expect(stream.end()).toEqual(["one two", "three"]);
  });

  test("a table with frozen columns still fits a window that shrinks", () => {
    const stream = open(80, 1);
    stream.push("| n |\n|---|\n| one two three four |\n");
    stream.resize(14, 1);
    expect(plain(stream.push("| five six seven |\n"))).toEqual(["├────────────┤", "│ five six   │", "│ seven      │"]);
  });
});
