import type { ReplyPart } from "../../protocol/content.ts";
import type { StreamingReply } from "../../protocol/state.ts";
import { textFrom } from "../../protocol/streamed-text.ts";
import { MarkdownStream } from "../../term/markdown/stream.ts";
import type { Look } from "./layout.ts";

/** Leaves the rest of the window to the editor and the status rows. */
const tableRows = ({ height }: Look): number => Math.max(4, height - 10);

interface Block {
  part: number;
  isThinking: boolean;
  markdown: MarkdownStream;
  hasBegun: boolean;
}

/** Turns one reply into finished lines as it streams, each text or thinking part as a block after a blank line. */
export class ReplyPrinter {
  readonly #printed: number[] = [];
  #block?: Block;

  constructor(readonly id: string) {}

  advance({ parts }: StreamingReply, look: Look): string[] {
    return parts.flatMap((part, index) => {
      return part ? this.#push(index, part.kind, textFrom(part.text, this.#printed[index]), look) : [];
    });
  }

  finish(parts: ReplyPart[], look: Look): string[] {
    const lines = parts.flatMap((part, index) => {
      return part.type === "call" ? [] : this.#push(index, part.type, part.text.slice(this.#printed[index]), look);
    });
    return lines.concat(this.#endBlock(look));
  }

  /** What has arrived and may still change. */
  tail(look: Look): string[] {
    const block = this.#block;
    block?.markdown.resize(look.width, tableRows(look));
    return block ? dress(block, block.markdown.tail(), look) : [];
  }

  #push(part: number, kind: ReplyPart["type"], text: string, look: Look): string[] {
    this.#printed[part] = (this.#printed[part] ?? 0) + text.length;
    if (kind === "call" || !text) return [];
    const ended = this.#block?.part === part ? [] : this.#endBlock(look);
    this.#block ??= {
      part,
      isThinking: kind === "thinking",
      markdown: new MarkdownStream({ width: look.width, maxRows: tableRows(look), theme: look.theme }),
      hasBegun: false,
    };
    this.#block.markdown.resize(look.width, tableRows(look));
    const lines = dress(this.#block, this.#block.markdown.push(text), look);
    this.#block.hasBegun ||= lines.length > 0;
    return ended.concat(lines);
  }

  #endBlock(look: Look): string[] {
    const block = this.#block;
    this.#block = undefined;
    return block ? dress(block, block.markdown.end(), look) : [];
  }
}

function dress({ isThinking, hasBegun }: Block, lines: string[], { theme }: Look): string[] {
  const painted = isThinking ? lines.map((line) => theme.italic(theme.muted(line))) : lines;
  return hasBegun || lines.length === 0 ? painted : ["", ...painted];
}
