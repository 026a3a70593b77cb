/** Expands the words of one command as far as can be known, and walks every command that hides in them. */
import { dirname } from "node:path";
import {
  forEachChild,
  type HereDoc,
  type ParameterExpansionPart,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import type { PathUse } from "./analysis.ts";
import { type Arg, isKnown, isNumber, literal, type Value } from "./args.ts";
import { evaluateArithmetic, startedCounter } from "./arithmetic.ts";
import { locate, PIPE_PATH } from "./files.ts";
import { STEP } from "./findings.ts";
import { expandBraces, hasWildcards, mask, matchFiles, quote, unquote } from "./patterns.ts";
import { NUMBER, type Shell, UNKNOWN, type Walk } from "./shell.ts";
import { inheritedKind } from "./variables.ts";

/** Where an unquoted variable's spaces split a word. */
const SPLIT = "\0";
/** In what the parser took for plain text. */
const MISSED_EXPANSION = /\$[\w({[]|`/;
/** Braces and line breaks go first, so these would make the name of another variable. */
const SPLICED_NAME = /\$\w+[{,}]|\$[,}]/;
const BROKEN_NAME = /\$\w*\\\n/;
const BYTE_ESCAPE = /\\[^abefnrtv\\'"]/;

interface Piece {
  kind: Value["kind"];
  pattern: string;
}

const joinLines = (text: string): string =>
  text.replace(/\\(.|$)/gs, (pair, next) => (next === "\n" ? "" : next ? pair : "\\\\"));

export class Expander {
  /** The folders whose names a pattern showed. */
  readonly paths: PathUse[] = [];
  /** No word may hold a secret from the environment, or a file's name that passes for a flag. */
  isHarmless = true;

  constructor(
    readonly shell: Shell,
    readonly walk: Walk,
  ) {}

  /** As for a command's argument: with braces, splitting and patterns. */
  fields(word: Word): Arg[] {
    if (word.parts?.length === 1 && word.parts[0]?.type === "ProcessSubstitution") {
      this.#piece(word.parts[0], false);
      return [{ ...literal(PIPE_PATH), written: word.text }];
    }
    const { kind, pattern } = this.#word(word, false);
    const alternatives = expandBraces(pattern, this.walk.findings);
    const hasBraces = alternatives?.[0] !== pattern;
    if (hasBraces && (SPLICED_NAME.test(word.text) || (!alternatives && /\{[^\d].*\.\./.test(mask(pattern)))))
      this.#opaque(word.text);
    else if (alternatives && kind === "known") {
      return alternatives.flatMap((each) => each.split(SPLIT)).flatMap((field) => (field ? this.#match(field) : []));
    }
    return [
      {
        ...literal(unquote(pattern).replaceAll(SPLIT, " ")),
        kind: hasBraces || hasWildcards(pattern) ? "words" : kind,
      },
    ];
  }

  /** As for an assignment's value: it stays one word. */
  one(word: Word): Arg {
    const { kind, pattern } = this.#word(word, true);
    const home = mask(pattern).includes(":~") ? undefined : this.#withHome(pattern);
    const written = unquote(pattern);
    if (kind === "known" && home !== undefined) return { kind, value: unquote(home), written };
    return { kind: kind === "number" ? kind : "word", value: written, written };
  }

  hereDocument({ body, delimiter }: HereDoc): Arg {
    if (delimiter?.quoted) return literal(body.text);
    const value = body.text.replace(/\\([$`\\])|\\\n/g, "$1");
    const { kind, pattern } = this.#join(body.parts ?? [{ ...body, type: "Literal", text: body.text, value }], true);
    return { ...literal(unquote(pattern)), kind };
  }

  /** For `(( ))`, which unlike an expansion is sure to be evaluated. */
  arithmeticCommand(expression: string, node?: SyntaxNode): void {
    const counter = startedCounter(expression);
    if (!counter || !this.shell.assign(counter, NUMBER)) this.#arithmetic(expression, node);
  }

  /** For a word that bash evaluates as arithmetic, such as a subscript. */
  number(word: Word): void {
    const expanded = this.one(word);
    if (isKnown(expanded)) this.#arithmetic(expanded.value);
    else if (!isNumber(expanded)) this.#opaque(`((${word.text}))`);
  }

  #arithmetic(expression: string, node?: SyntaxNode): void {
    if (node) this.#walkInside(node);
    this.walk.mayAbandonLine(this.shell);
    if (!evaluateArithmetic(expression, this.shell)) this.#opaque(`((${expression}))`);
  }

  #opaque(text: string): void {
    this.walk.findings.addOpaque(text);
  }

  #walkInside(node: SyntaxNode): void {
    if (node.type === "Script") this.walk.walkSubstitution(node, this.shell);
    else forEachChild(node, (child) => this.#walkInside(child));
  }

  #match(field: string): Arg[] {
    const { findings } = this.walk;
    const written = unquote(field);
    const pattern = this.#withHome(field);
    const matches = pattern && hasWildcards(pattern) ? matchFiles(pattern, this.shell.cwd, findings) : [];
    findings.spend(STEP * (matches?.length || 1));
    if (pattern === undefined || !matches) return [{ ...literal(written), kind: "words" }];
    if (matches.length === 0) return [{ kind: "known", value: unquote(pattern), written }];

    if (this.shell.isLost || matches.some((match) => match.startsWith("-"))) this.isHarmless = false;
    for (const folder of new Set(matches.map(dirname)))
      this.paths.push({ path: locate(this.shell.cwd, folder), use: "names" });
    return matches.map((value) => ({ kind: "known", value, written, isMatch: true }));
  }

  /** Undefined for another user's home, and the like. */
  #withHome(pattern: string): string | undefined {
    const [start, before = "", user] = /^([A-Za-z_]\w*=)?~([^/]*)/.exec(mask(pattern)) ?? [];
    if (!start || user?.includes("\x01")) return pattern;
    const home = this.shell.get("HOME");
    return !user && home && isKnown(home) ? before + quote(home.value) + pattern.slice(start.length) : undefined;
  }

  #word(word: Word, staysWhole: boolean): Piece {
    if (BROKEN_NAME.test(word.text)) this.#opaque(word.text);
    const parts = word.parts ?? [{ type: "Literal", text: word.text, value: word.value, pos: word.pos, end: word.end }];
    const isExpansion = ({ type }: WordPart): boolean => /^(Simple|Parameter|Command)Expansion$/.test(type);
    return this.#combine(parts.map((part) => this.#piece(part, staysWhole && isExpansion(part))));
  }

  #join(parts: readonly WordPart[], isQuoted: boolean): Piece {
    return this.#combine(parts.map((part) => this.#piece(part, isQuoted)));
  }

  #combine(pieces: Piece[]): Piece {
    const pattern = pieces.map((piece) => piece.pattern).join("");
    this.walk.findings.spend(pattern.length);
    const kinds = pieces.map((piece) => piece.kind);
    if (kinds.every((kind) => kind === "known")) return { kind: "known", pattern };
    if (kinds.includes("words")) return { kind: "words", pattern };
    return { kind: kinds.length === 1 && kinds[0] === "number" ? "number" : "word", pattern };
  }

  #piece(part: WordPart, isQuoted: boolean): Piece {
    switch (part.type) {
      case "Literal":
        return this.#plain(part.text, isQuoted ? part.value : undefined);
      case "SingleQuoted":
        return { kind: "known", pattern: quote(part.value) };
      case "AnsiCQuoted":
        return {
          kind: BYTE_ESCAPE.test(part.text) && /[^ -~]/.test(part.value) ? "word" : "known",
          pattern: quote(part.value),
        };
      case "DoubleQuoted":
      case "LocaleString":
        return this.#join(part.parts, true);
      case "Glob":
        return part.kind === "bracket" ? this.#enclosed("[", part.parts, "]") : { kind: "known", pattern: part.text };
      case "BraceExpansion":
        return part.parts ? this.#enclosed("{", part.parts, "}") : this.#plain(part.text);
      case "SimpleExpansion":
        return this.#substitute(this.#variable(part.text.slice(1)), part.text, isQuoted);
      case "ParameterExpansion":
        return this.#substitute(this.#parameter(part), part.text, isQuoted);
      case "ArithmeticExpansion":
        this.#arithmetic(part.text.replace(/^\$\(\((.*)\)\)$/s, "$1"), part);
        return this.#substitute(NUMBER, part.text, isQuoted);
      case "CommandExpansion": {
        this.walk.walkSubstitution(part.script, this.shell);
        // That form runs in this very shell.
        if (part.text.startsWith("${")) this.#opaque(part.text);
        return this.#substitute(
          /^(\$\(pwd\)|`pwd`)$/.test(part.text) ? this.#variable("PWD") : UNKNOWN,
          part.text,
          isQuoted,
        );
      }
      case "ProcessSubstitution":
        this.walk.walkSubstitution(part.script, this.shell);
        return this.#substitute(UNKNOWN, part.text, true);
      case "ExtendedGlob":
        this.#walkInside(part);
        this.#opaque(part.text);
        return this.#substitute(UNKNOWN, part.text, false);
    }
  }

  #plain(text: string, quotedValue?: string): Piece {
    const pattern = joinLines(text);
    const masked = mask(pattern);
    if (MISSED_EXPANSION.test(masked) || (quotedValue === undefined && /[<>]\(/.test(masked))) {
      this.walk.findings.giveUp("has an expansion that could not be parsed");
    }
    return { kind: "known", pattern: quotedValue === undefined ? pattern : quote(quotedValue) };
  }

  #enclosed(open: string, parts: readonly WordPart[], close: string): Piece {
    const { kind, pattern } = this.#join(parts, false);
    return { kind: kind === "known" ? kind : "words", pattern: open + pattern + close };
  }

  #substitute({ kind, value }: Value, text: string, isQuoted: boolean): Piece {
    if (kind === "known" && isQuoted) return { kind, pattern: quote(value) };
    // Unquoted, its wildcards count, while its braces and tildes do not.
    if (kind === "known" && !/[\\\x01]/.test(value))
      return { kind, pattern: value.replace(/[{},~=]/g, "\\$&").replace(/[ \t\n]+/g, SPLIT) };
    const staysOne = isQuoted && !/^\$(@|\{.*@)/s.test(text);
    return {
      kind: kind === "number" && !text.includes("@") ? kind : staysOne ? "word" : "words",
      pattern: quote(text),
    };
  }

  #variable(name: string): Value {
    const value = this.shell.get(name);
    if (value) return value;
    const kind = inheritedKind(name);
    if (!kind) this.isHarmless = false;
    return kind === "number" ? NUMBER : UNKNOWN;
  }

  #parameter({ parameter, prefix, index, operation, text }: ParameterExpansionPart): Value {
    const value = this.#variable(parameter);
    if (!prefix && !index && !operation) return value;

    this.walk.mayAbandonLine(this.shell);
    if (index && !/^[@*]$/.test(index.text)) this.number(index);
    if (operation?.type === "Slice")
      for (const bound of [operation.offset, operation.length]) bound && this.number(bound);
    else if (operation) forEachChild(operation, (operand) => operand.type === "Word" && this.one(operand));

    const assigns = operation?.type === "Default" && operation.operator.endsWith("=");
    if (assigns) this.shell.forget(parameter);
    if (assigns || prefix === "!" || operation?.type === "Transform" || operation?.type === "Unknown")
      this.#opaque(text);
    return prefix === "#" || (value.kind === "number" && !operation && /^\d+$/.test(index?.text ?? ""))
      ? NUMBER
      : UNKNOWN;
  }
}
