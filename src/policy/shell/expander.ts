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
import { evaluateArithmetic, MAY_BE_ARITHMETIC, startedCounter } from "./arithmetic.ts";
import { locate, PIPE_PATH } from "./files.ts";
import { STEP } from "./findings.ts";
import {
  expandBraces,
  fromVariable,
  hasWildcards,
  isSplitOddly,
  mask,
  matchFiles,
  quote,
  splitFields,
  unquote,
} from "./patterns.ts";
import { NUMBER, type Shell, UNKNOWN, type Walk } from "./shell.ts";
import { inheritedKind } from "./variables.ts";

/** In what the parser took for plain text. */
const MISSED_EXPANSION = /\$[\w({[]|`/;
/** Braces and line breaks go first, so these would make the name of another variable. */
const SPLICED_NAME = /\$\w+[{,}]|\$[,}]/;
const BROKEN_NAME = /\$\w*\\\n/;
/** Between `Z` and `a` lie a backslash and a backquote. */
const MIXED_RANGE = /\{([A-Z]\.\.[a-z]|[a-z]\.\.[A-Z])/;
/** It passes for a flag, or is a `..` that only some versions of bash match. */
const DOUBTFUL_MATCH = /^-|(^|\/)\.\.?\/?$/;
const BYTE_ESCAPE = /\\[^abefnrtv\\'"]/;

const UNPARSED = "has an expansion that could not be parsed";

interface Piece {
  kind: Value["kind"];
  pattern: string;
}

const joinLines = (text: string): string =>
  text.replace(/\\(.|$)/gs, (pair, next) => (next === "\n" ? "" : next ? pair : "\\\\"));

/** Inside `${name...}`, whether quotes protect anything depends on the operator and on what is around it. */
function hasLooseQuotes(node: SyntaxNode): boolean {
  if (node.type === "SingleQuoted" || node.type === "AnsiCQuoted") return /[$`"'\\}]/.test(node.value);
  if (node.type === "LocaleString" || (node.type === "Literal" && node.text.endsWith("$"))) return true;
  let isFound = false;
  if (node.type !== "Script")
    forEachChild(node, (child) => {
      isFound ||= hasLooseQuotes(child);
    });
  return isFound;
}

export class Expander {
  /** The folders whose names a pattern showed. */
  readonly paths: PathUse[] = [];
  /** False once a word may hold a secret from the environment, or may expand otherwise than is thought. */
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
    if (hasBraces && (SPLICED_NAME.test(word.text) || MIXED_RANGE.test(word.text))) this.#opaque(word.text);
    else if (alternatives && kind === "known" && !isSplitOddly(pattern))
      return alternatives.flatMap(splitFields).flatMap((field) => this.#match(field));
    return [
      { ...literal(unquote(pattern)), kind: kind === "known" || hasBraces || hasWildcards(pattern) ? "words" : kind },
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
    if (!/^[\w .!-]+$/.test(delimiter?.value ?? ""))
      this.walk.findings.giveUp("has a here-document whose end could not be parsed");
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

    if (this.shell.isLost || matches.some((match) => DOUBTFUL_MATCH.test(match))) this.isHarmless = false;
    for (const folder of new Set(matches.map(dirname)))
      this.paths.push({ path: locate(this.shell.cwd, folder), use: "names" });
    return matches.map((value) => ({ kind: "known", value, written, isMatch: true }));
  }

  /** Undefined for another user's home, and the like. */
  #withHome(pattern: string): string | undefined {
    // Whether it expands in what looks like an assignment depends on the shell and the place.
    if (/^\w+\+?=(.*:)?~/s.test(mask(pattern))) this.isHarmless = false;
    const [start, before = "", user] = /^([A-Za-z_]\w*=)?~([^/]*)/.exec(mask(pattern)) ?? [];
    if (!start || /^[^:=]*\x01/.test(user ?? "")) return pattern;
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
        if (MAY_BE_ARITHMETIC.test(part.text)) this.walk.findings.giveUp(UNPARSED);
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
      this.walk.findings.giveUp(UNPARSED);
    }
    return { kind: "known", pattern: quotedValue === undefined ? pattern : quote(quotedValue) };
  }

  #enclosed(open: string, parts: readonly WordPart[], close: string): Piece {
    const { kind, pattern } = this.#join(parts, false);
    return { kind: kind === "known" ? kind : "words", pattern: open + pattern + close };
  }

  #substitute({ kind, value }: Value, text: string, isQuoted: boolean): Piece {
    if (kind === "known" && isQuoted) return { kind, pattern: quote(value) };
    const pattern = kind === "known" ? fromVariable(value) : undefined;
    if (pattern !== undefined) return { kind, pattern };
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
    if (operation && hasLooseQuotes(operation)) this.walk.findings.giveUp(UNPARSED);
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
