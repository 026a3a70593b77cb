/** Learns from every value of a column what it holds. */
import { Tally } from "./table.ts";
import { hasLeadingZero, isMissing, isNotFinite, readDate, readNumber } from "./values.ts";

const MOST_LABELS = 200;

/** Of values that can be read in one of two ways. */
export class Readings<Way extends string> {
  count = 0;
  /** Values whose two readings differ. */
  readonly open = new Tally();
  /** Values that only one way can read. */
  readonly only: Record<Way, Tally>;
  /** Values that SQL spells otherwise. */
  readonly respelled = new Tally();

  constructor(readonly ways: [Way, Way]) {
    this.only = { [ways[0]]: new Tally(), [ways[1]]: new Tally() } as Record<Way, Tally>;
  }

  add(readings: Partial<Record<Way, string>>, line: number, text: string): void {
    const [one, other] = [readings[this.ways[0]], readings[this.ways[1]]];
    this.count++;
    if (!one || !other) this.only[this.ways[one ? 0 : 1]].add(line, text);
    else if (one !== other) this.open.add(line, text);
    if (text !== (one ?? other) && text.replace("T", " ").replace("Z", "+00") !== one) this.respelled.add(line, text);
  }

  get proven(): Way[] {
    return this.ways.filter((way) => this.only[way].count > 0);
  }
}

export class ColumnSurvey {
  readonly numbers = new Readings(["point", "comma"]);
  readonly dates = new Readings(["dmy", "mdy"]);
  readonly missing = new Tally();
  readonly notFinite = new Tally();
  readonly texts = new Tally();
  readonly oddSpaces = new Tally();
  /** Labels that differ from an earlier one only in case, width, spaces or a last period. */
  readonly lookalikes = new Tally();
  readonly units = new Map<string, Tally>();
  filled = 0;
  booleans = 0;
  hasCodes = false;
  /** The most digits that a number has before its point, after it, and in all. */
  readonly digits = { whole: 0, fraction: 0, significant: 0 };
  readonly has = { fraction: { point: false, comma: false }, exponent: false, time: false, zone: false, nanos: false };
  readonly range = { least: Infinity, most: -Infinity };
  readonly #labels = new Map<string, string>();

  constructor(readonly name: string) {}

  add(text: string, line: number, isExact = false): void {
    if (!text) return;
    this.filled++;
    const number = isExact ? { point: text, comma: text } : readNumber(text);
    if (number) {
      this.numbers.add(number, line, text);
      this.#measure(number.point ?? (number.comma as string));
      this.has.fraction.point ||= /\.\d*[1-9]/.test(number.point ?? "");
      this.has.fraction.comma ||= /\.\d*[1-9]/.test(number.comma ?? "");
      if ("unit" in number && number.unit) this.#addUnit(number.unit, line, text);
      return;
    }
    const date = readDate(text);
    if (date) {
      this.dates.add(date, line, text);
      const time = (date.dmy ?? date.mdy ?? "").slice("2026-01-31".length);
      this.has.time ||= time !== "";
      this.has.zone ||= /[-+]/.test(time);
      this.has.nanos ||= /\.\d{6}\d*[1-9]/.test(time);
    } else if (isMissing(text)) this.missing.add(line, text);
    else if (isNotFinite(text)) this.notFinite.add(line, text);
    else this.#addText(text, line);
  }

  #measure(number: string): void {
    const { digits, range } = this;
    range.least = Math.min(range.least, Number(number));
    range.most = Math.max(range.most, Number(number));
    const [, whole = "", fraction = "", exponent] = /(\d+)\.?(\d*?)0*(?:e(.*))?$/i.exec(number) ?? [];
    this.has.exponent ||= Boolean(exponent);
    const shift = Number(exponent ?? 0);
    digits.whole = Math.max(digits.whole, whole.length + shift);
    digits.fraction = Math.max(digits.fraction, fraction.length - shift);
    // NumPy writes every double with an exponent and 19 digits.
    if (!exponent) digits.significant = Math.max(digits.significant, (whole + fraction).replace(/^0+/, "").length);
  }

  #addUnit(unit: string, line: number, text: string): void {
    if (!this.units.has(unit)) this.units.set(unit, new Tally());
    this.units.get(unit)?.add(line, text);
  }

  #addText(text: string, line: number): void {
    this.texts.add(line, text);
    this.hasCodes ||= hasLeadingZero(text);
    if (/^(true|false)$/i.test(text)) this.booleans++;
    if (/[\u00a0\u202f]/.test(text)) this.oddSpaces.add(line, text);
    if (this.#labels.size > MOST_LABELS) return;
    const key = text.normalize("NFKC").toLowerCase().replaceAll("\0", " ").trim().replace(/\.$/, "");
    const [label, earlier] = [text.normalize(), this.#labels.get(key)];
    if (earlier === undefined) this.#labels.set(key, label);
    else if (earlier !== label) this.lookalikes.add(line, `${earlier} / ${text}`);
  }
}
