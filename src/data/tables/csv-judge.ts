/**
 * Follows a CSV file symbol by symbol, as DuckDB parses it, and notes what is amiss in each column. Of a value it keeps only
 * the shape, in which 2026-03-14 is 1111-11-11, so millions of rows pass through a few hundred states.
 */
import type { Machine } from "./automaton.ts";
import type { Dialect } from "./csv-rows.ts";
import { LATIN_STEMS } from "./totals.ts";
import { FORM_SIGNS, type Form } from "./value-forms.ts";

/** A value lacks its column's form; a text may need trimming; a text may spell a letter in more than one way. */
export type Blemish = "misfit" | "edges" | "accents";

/** A byte that is passed over, as is each but the first of a letter in UTF-8. */
export const FILLER = 0x80;
const LONGEST_SHAPE = 60;
const OTHER = "x";
/** For any letter that starts with the same byte as a space outside ASCII, or is a space of a rare kind. */
const MAYBE_SPACE = "\u00a0";
const MAYBE_ACCENT = "\u0301";
const CYRILLIC_OR_HAN = "я";
/** The other symbols stand for themselves. */
const SIGNS = `"\r\n 0'${FORM_SIGNS}${LATIN_STEMS.join("")}`;
const STEM_STARTS = LATIN_STEMS.flatMap((stem) => [...stem].map((_, at) => stem.slice(0, at + 1))).sort(
  (a, b) => b.length - a.length,
);
const SPACE = /^\s/;
/** Those of 007 and 5.00. Any other zero is a digit like the rest. */
const BEFORE_TELLING_ZERO = /^\D*0*$|\.0?$/;

export interface Place {
  column: number;
  part: "start" | "after return" | "one space" | "spaces" | "bare" | "quoted" | "escaped" | "closed" | "after quotes";
  /** Of a text, only whether it ends in a space, or in the start of a word for a total. */
  shape: string;
  /** The row has had more than separators and spaces. */
  isFilled: boolean;
}

export interface Rules {
  dialect: Dialect;
  /** By position. A text has none. */
  forms: (Form | undefined)[];
  /** As DuckDB does, unless a row has only one value. */
  dropsEmptyLines: boolean;
}

interface CompiledForm {
  fits: RegExp;
  spare?: RegExp;
}

export const ROW_START: Place = { column: 0, part: "start", shape: "", isFilled: false };
export const isRowStart = ({ column, part }: Place): boolean =>
  column === 0 && (part === "start" || part === "after return");

/** The delimiter must be one byte, and no symbol that stands for others. */
export const canJudge = ({ delimiter }: Dialect): boolean => /^[^\w\x80-\uffff]$/.test(delimiter);

/** It gives up at a row with no values or too many, and at quotes that DuckDB would read otherwise than the careful way. */
export class CsvJudge implements Machine<Place> {
  /** By position. */
  readonly blemishes: Set<Blemish>[];
  /** It may be true for no reason, but is never false for a file that has one. */
  mayHaveTotal = false;
  readonly #forms: (CompiledForm | undefined)[];

  constructor(private readonly rules: Rules) {
    const { forms } = rules;
    this.blemishes = forms.map(() => new Set());
    this.#forms = forms.map((form) => form && this.#compile(form));
  }

  symbolOf(byte: number): string {
    const letter = String.fromCharCode(byte);
    if (Object.values(this.rules.dialect).includes(letter) || SIGNS.includes(letter)) return letter;
    if (/\d/.test(letter)) return "1";
    if (/[\x80-\xbf]/.test(letter)) return "";
    if (/[\t\v\f\xc2\xe1-\xe3\xef]/.test(letter)) return MAYBE_SPACE;
    if (/[\xd0\xd1\xe4-\xe9]/.test(letter)) return CYRILLIC_OR_HAN;
    // Those and Latin letters are in their normal form, unless one of these follows.
    if (/[\xcc-\xff]/.test(letter)) return MAYBE_ACCENT;
    return SIGNS.includes(letter.toLowerCase()) ? letter.toLowerCase() : OTHER;
  }

  next(place: Place, symbol: string): Place | undefined {
    const { delimiter, escape: escaper } = this.rules.dialect;
    const { part } = place;
    if (symbol === "") return place;
    if (part === "quoted" && symbol === '"') return { ...place, part: "closed" };
    if (part === "quoted" && symbol === escaper) return { ...place, part: "escaped" };
    if (part === "quoted" || part === "escaped" || (part === "closed" && symbol === '"' && escaper === '"'))
      return this.#add(place, symbol, "quoted");
    if (symbol === delimiter) return place.column + 1 < this.#forms.length ? this.#endValue(place) : undefined;
    if (symbol === "\r" || symbol === "\n") return this.#endRow(place, symbol);
    if (part === "closed" || part === "after quotes")
      return symbol === " " ? { ...place, part: "after quotes" } : undefined;
    if (part === "bare") return this.#add(place, symbol, "bare");
    const isFirst = part === "start" || part === "after return";
    if (SPACE.test(symbol)) return this.#add(place, symbol, isFirst && symbol === " " ? "one space" : "spaces");
    if (symbol !== '"') return this.#add(place, symbol, "bare");
    const opens = isFirst || (part === "one space" && delimiter !== "\t");
    return opens ? { ...place, part: "quoted", shape: "" } : undefined;
  }

  #compile({ pattern, spare, gap = "" }: Form): CompiledForm {
    const gapShape = Array.from(Buffer.from(gap), (byte) => this.symbolOf(byte)).join("");
    const fits = new RegExp(`^( *(${pattern}) *|${RegExp.escape(gapShape)}|)$`);
    return { fits, spare: spare ? new RegExp(spare) : undefined };
  }

  #add({ column, shape, isFilled }: Place, symbol: string, part: Place["part"]): Place {
    const grown = this.#forms[column] ? this.#growValue(column, shape, symbol) : this.#growText(column, shape, symbol);
    return { column, part, shape: grown, isFilled: isFilled || !SPACE.test(symbol) };
  }

  #growValue(column: number, shape: string, symbol: string): string {
    if (shape.length === LONGEST_SHAPE) this.#giveUpOn(column);
    if (this.#forms[column]?.spare?.test(shape + symbol)) return shape;
    return shape + (symbol === "0" && !BEFORE_TELLING_ZERO.test(shape) ? "1" : symbol);
  }

  #growText(column: number, shape: string, symbol: string): string {
    if (symbol === MAYBE_ACCENT || symbol === MAYBE_SPACE) this.blemishes[column]?.add("accents");
    // An apostrophe may guard a formula.
    if (!shape && (SPACE.test(symbol) || symbol === "'")) this.blemishes[column]?.add("edges");
    const stem = STEM_STARTS.find((start) => (shape + symbol).toLowerCase().endsWith(start));
    if (symbol === CYRILLIC_OR_HAN || LATIN_STEMS.includes(stem ?? "")) this.mayHaveTotal = true;
    return stem ?? (SPACE.test(symbol) ? " " : OTHER);
  }

  #endValue({ column, shape, isFilled }: Place): Place {
    const form = this.#forms[column];
    if (form && !form.fits.test(shape)) this.#giveUpOn(column);
    if (!form && shape === " ") this.blemishes[column]?.add("edges");
    return { ...ROW_START, column: column + 1, isFilled };
  }

  #endRow(place: Place, symbol: string): Place | undefined {
    const isNoRow =
      isRowStart(place) && (this.rules.dropsEmptyLines || (place.part === "after return" && symbol === "\n"));
    if (!isNoRow && !this.#endValue(place).isFilled) return undefined;
    return symbol === "\r" ? { ...ROW_START, part: "after return" } : ROW_START;
  }

  /** It is followed as a text from now on, since its shapes may be endless. */
  #giveUpOn(column: number): void {
    this.blemishes[column]?.add("misfit");
    this.#forms[column] = undefined;
    this.mayHaveTotal = true;
  }
}
