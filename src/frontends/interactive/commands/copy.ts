import { counted } from "../../../protocol/describe.ts";
import { type SessionState, textOf } from "../../../protocol/state.ts";
import { choicesOf, choose, type SlashCommand } from "./command.ts";

const PARTS = choicesOf({ answer: "the last answer, as Markdown", code: "one of its code blocks" });

export const copy: SlashCommand = {
  name: "copy",
  args: "[code]",
  summary: "Copy the last answer, or a code block of it",
  complete: () => PARTS,
  async run(args, controller) {
    const { view, state } = controller;
    const part = await choose(controller, args || "answer", { title: "Copy", choices: PARTS });
    const answer = lastAnswer(state);
    const texts = part === "code" ? codeBlocksOf(answer) : [answer];
    if (!texts[0]) throw new Error(answer ? "The last answer has no code block." : "There is no answer to copy yet.");
    const choices = texts.map((value) => ({ label: value.split("\n", 1).join(), detail: lineCount(value), value }));
    const text = texts.length === 1 ? texts[0] : await view.pick("Copy which block?", choices);
    if (!text) return;
    const { copyText } = await import("../../../term/clipboard.ts");
    // An escape code could end the paste early, wherever this is pasted, and have the rest run.
    await copyText(text.replace(/[^\P{Cc}\t\r\n]/gu, ""), (sequence) => view.write(sequence));
    view.show({ kind: "info", text: `Copied ${lineCount(text)}.` });
  },
};

const lineCount = (text: string): string => counted(text.split("\n").length, "line");

function lastAnswer({ transcript }: SessionState): string {
  for (let link = transcript; link; link = link.earlier) {
    const text = link.entry.kind === "reply" && link.entry.stop !== "discarded" && textOf(link.entry.parts);
    if (text) return text;
  }
  return "";
}

/** As written, tabs included, less the indentation of a fence in a list. */
function codeBlocksOf(markdown: string): string[] {
  const fences = markdown.matchAll(/^( *)(`{3,}|~{3,})[^`\n]*\n(.*?)\r?\n *\2[`~]* *\r?$/gms);
  return Array.from(fences, ([, indent = "", , code = ""]) =>
    code.replace(new RegExp(`^ {0,${indent.length}}`, "gm"), ""),
  );
}
