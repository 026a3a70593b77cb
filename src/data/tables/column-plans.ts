/** Settles each column's type, and how to convert its values. A column that is in doubt stays text, and says why. */
import { BIGINT_DIGITS, DECIMAL_DIGITS, DOUBLE_DIGITS, MONEY_PLACES } from "../sql.ts";
import type { ColumnSurvey, Readings } from "./column-survey.ts";
import { unguarded } from "./formulas.ts";
import type { Origin, Remark, TableColumn, Tally } from "./table.ts";
import { isNotFinite, readDate, readNumber } from "./values.ts";

/** From 1954 to 2064. */
const SERIAL_DAYS = { least: 20_000, most: 60_000 };
const DAY_ZERO = Date.UTC(1899, 11, 30);
const DAY_SECONDS = 86_400;
/** Such as "Order date" and sold_on, but not "Sales to date" or "Candidates". */
const DATE_NAME =
  /^(date|day)$|^date[_ ]of[_ ]|(?<!(^|[_ ])(to|per|by|since|until))[_ ]date$|datum$|ed[_ ](on|at)$|^(sold|paid|due|sent)[_ ](on|at)$/i;
const DATE_LIKE_NAME = /date|datum|(^|[_ ])(day|on|at)$/i;

export interface Spelling {
  way: "point" | "comma" | "dmy" | "mdy";
  example: string;
}

export interface ColumnPlan extends TableColumn {
  /** To a text that SQL casts exactly. An empty one is NULL. */
  convert(text: string, isExact?: boolean): string;
  remarks: Remark[];
  /** Its values need no converting, its gap aside, and none is in doubt. */
  isPlain: boolean;
  /** How they are written otherwise, if the column's own values prove it or the query chose it. */
  spelling?: Spelling;
}

export interface Setting extends Pick<Origin, "name" | "choices"> {
  /** What a message calls a row's number. */
  unit: "line" | "row" | "record";
  /** Semicolons are the separator wherever a comma is the decimal mark. */
  hasSemicolons?: boolean;
  /** Only some rows were surveyed, so a count would mislead. */
  isSample?: boolean;
}

export function planColumns(surveys: ColumnSurvey[], setting: Setting): ColumnPlan[] {
  const marks = new Set(surveys.filter(holdsNumbers).flatMap(({ numbers }) => numbers.proven));
  const orders = new Set(surveys.filter(holdsDates).flatMap(({ dates }) => dates.proven));
  return surveys.map((survey) => {
    const planner = new Planner(survey, setting);
    if (setting.choices.types || setting.choices.texts?.includes(survey.name.toLowerCase())) return planner.text();
    if (holdsNumbers(survey)) return planner.numbers([...marks]);
    return holdsDates(survey) ? planner.dates([...orders]) : planner.other();
  });
}

const holdsNumbers = ({ numbers, missing, notFinite, filled }: ColumnSurvey): boolean =>
  numbers.count > 0 && numbers.count + missing.count + notFinite.count === filled;

const holdsDates = ({ dates, missing, filled }: ColumnSurvey): boolean =>
  dates.count > 0 && dates.count + missing.count === filled;

/** Values that read the same in both ways, as 1/1/2026 does, say nothing of the rest. */
function spellingOf<Way extends Spelling["way"]>(
  { proven, respelled }: Readings<Way>,
  way: Way,
  isGiven: boolean,
): Spelling | undefined {
  return (proven.length > 0 || isGiven) && respelled.count > 0 ? { way, example: respelled.first.text } : undefined;
}

class Planner {
  readonly #remarks: Remark[] = [];
  #reading: TableColumn["reading"];

  constructor(
    private readonly survey: ColumnSurvey,
    private readonly setting: Setting,
  ) {}

  text(isPlain = true): ColumnPlan {
    const isCsv = this.setting.unit === "line";
    return this.#plan("VARCHAR", (text) => (isCsv ? unguarded(text) : text).normalize(), isPlain);
  }

  other(): ColumnPlan {
    const { filled, missing, booleans, numbers, dates, texts, hasCodes, lookalikes, oddSpaces } = this.survey;
    const { unit } = this.setting;
    if (filled > 0 && booleans === filled) return this.#plan("BOOLEAN", (text) => text.toLowerCase(), true);
    const [values, what] = numbers.count >= dates.count ? [numbers, "number"] : [dates, "date"];
    if (!hasCodes && values.count > 0 && values.count >= texts.count) {
      const stray =
        texts.count > 0 ? texts.describe(unit) : `some of it is ${what === "date" ? "numbers" : "dates"}, which`;
      this.#say(
        `is text, since ${stray} is not a ${what}. It sorts as text. try_cast makes NULL of what it cannot read.`,
      );
      return this.text(false);
    }
    if (lookalikes.count > 0)
      this.#say(
        `has labels that differ from others only in case, width, spaces or a period: ${this.#sightings(lookalikes)}.`,
      );
    if (oddSpaces.count > 0) this.#say(`has no-break spaces, chr(160), which are kept: ${this.#sightings(oddSpaces)}.`);
    return missing.count < filled ? this.text() : { ...this.text(false), isEmpty: true, gap: missing.first.text };
  }

  numbers(marksInFile: ("point" | "comma")[]): ColumnPlan {
    const { numbers, units, notFinite, range, name } = this.survey;
    const { choices, hasSemicolons, unit } = this.setting;
    if (units.size > 1) {
      this.#say(
        `is text, since its units differ: ${[...units.values()].map((each) => each.describe(unit)).join("; ")}.`,
      );
      return this.text(false);
    }
    // Where nothing speaks for a decimal comma, 1.234 is what any program writes.
    const isUsual = marksInFile.length === 0 && !hasSemicolons && numbers.respelled.count === 0;
    const mark = this.#settle(numbers, choices.decimal, isUsual ? ["point"] : marksInFile, "decimal");
    if (!mark) return this.text(false);
    const type = this.#numberType(mark);
    if (type === "VARCHAR") return this.text();
    const changed = numbers.respelled.count > 0 ? numbers.respelled : mark === "comma" ? numbers.open : undefined;
    const convert = (text: string, isExact?: boolean): string => {
      if (isExact || isNotFinite(text)) return text;
      return readNumber(text)?.[mark] ?? "";
    };
    const mayBeDays = range.least > SERIAL_DAYS.least && range.most < SERIAL_DAYS.most && units.size === 0;
    if (mayBeDays && notFinite.count === 0 && DATE_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " ")))
      return this.#serialDates(type === "BIGINT" ? "DATE" : "TIMESTAMP", convert);
    if (changed?.count) this.#sayConverted(changed.describe(unit), convert(changed.first.text));
    if (notFinite.count > 0)
      this.#say(`has ${this.#sightings(notFinite)}, which spreads to sums. isfinite() finds it.`);
    if (mayBeDays && DATE_LIKE_NAME.test(name))
      this.#say("may hold a spreadsheet's serial dates. Add such a number of days to date '1899-12-30'.");
    this.#sayMissing();
    const plan = this.#plan(type, convert, !changed?.count);
    const spelling = units.size === 0 ? spellingOf(numbers, mark, Boolean(choices.decimal)) : undefined;
    return { ...plan, spelling, largest: Math.max(-range.least, range.most), unit: [...units.keys()][0] };
  }

  dates(ordersInFile: ("dmy" | "mdy")[]): ColumnPlan {
    const { dates, has } = this.survey;
    const order = this.#settle(dates, this.setting.choices.dates, ordersInFile, "dates");
    if (!order) return this.text(false);
    const convert = (text: string): string => readDate(text)?.[order] ?? "";
    const { respelled } = dates;
    if (respelled.count > 0) this.#sayConverted(respelled.describe(this.setting.unit), convert(respelled.first.text));
    this.#sayMissing();
    const stamp = has.zone ? "TIMESTAMPTZ" : has.nanos ? "TIMESTAMP_NS" : "TIMESTAMP";
    const plan = this.#plan(has.time ? stamp : "DATE", convert, respelled.count === 0);
    // With points, the day always comes first.
    const isGiven = Boolean(this.setting.choices.dates) || /^\d+\./.test(respelled.first.text);
    return { ...plan, spelling: spellingOf(dates, order, isGiven) };
  }

  #serialDates(type: "DATE" | "TIMESTAMP", toNumber: ColumnPlan["convert"]): ColumnPlan {
    const convert = (text: string, isExact?: boolean): string => {
      const days = toNumber(text, isExact);
      const time = days && new Date(DAY_ZERO + Math.round(Number(days) * DAY_SECONDS) * 1000).toISOString();
      return time.replace(type === "DATE" ? /T.*/ : /\..*/, "");
    };
    const least = String(this.survey.range.least);
    this.#say(
      `is taken for a spreadsheet's serial dates: ${convert(least, true)} was ${least}. #types=text keeps the numbers.`,
    );
    this.#sayMissing();
    return this.#plan(type, convert, false);
  }

  #numberType(mark: "point" | "comma"): string {
    const { digits, has, notFinite, numbers } = this.survey;
    if (notFinite.count > 0) return "DOUBLE";
    // The digits were counted as if 1.234 had a decimal point.
    const places = Math.max(digits.fraction, numbers.open.count > 0 ? 3 : 0);
    const fits = digits.whole + places <= DECIMAL_DIGITS;
    if (!has.fraction[mark] && !has.exponent)
      return digits.whole <= BIGINT_DIGITS ? "BIGINT" : fits ? "HUGEINT" : "VARCHAR";
    const limit = places <= MONEY_PLACES ? DOUBLE_DIGITS.kept : DOUBLE_DIGITS.written;
    return digits.significant > limit && fits ? `DECIMAL(${DECIMAL_DIGITS}, ${places})` : "DOUBLE";
  }

  /** The column's own values count first, then the query's choice, and then the file's other columns. */
  #settle<Way extends string>(
    values: Readings<Way>,
    chosen: Way | undefined,
    inFile: Way[],
    key: string,
  ): Way | undefined {
    const { proven, open, only, ways } = values;
    const { unit, name } = this.setting;
    if (proven.length > 1) {
      const examples = ways.map((way) => only[way].describe(unit)).join(", but ");
      this.#say(`is written in two ways: ${examples}. Read '${name}#types=text' and convert it in SQL.`, {
        isAmbiguity: true,
      });
      return undefined;
    }
    const way = proven[0] ?? chosen ?? (inFile.length === 1 ? inFile[0] : undefined);
    if (way && proven.length + open.count > 0)
      this.#reading = { choice: key, way, isGuess: !proven[0] && !chosen, example: open.describe(unit) };
    if (way || open.count === 0) return way ?? ways[0];
    const readings = (readNumber(open.first.text) ?? readDate(open.first.text)) as Record<Way, string>;
    const options = ways.map((each) => `#${key}=${each} for ${readings[each]}`).join(", or ");
    this.#say(`is ambiguous, and stays text: ${open.describe(unit)}. After the file's name, add ${options}.`, {
      isAmbiguity: true,
    });
    return undefined;
  }

  #sightings(tally: Tally): string {
    const { unit, isSample } = this.setting;
    return isSample ? `${tally.describeFirst(unit)}, and maybe more` : tally.describe(unit);
  }

  #sayConverted(example: string, converted: string): void {
    this.#say(`is converted: ${converted} was ${example}.`, { isRoutine: true });
  }

  #sayMissing(): void {
    const { missing } = this.survey;
    if (missing.count > 0 && !this.setting.isSample) this.#say(`has NULL for ${missing.describe(this.setting.unit)}.`);
  }

  #say(text: string, more?: Partial<Remark>): void {
    const column = this.survey.name;
    this.#remarks.push({ column, text: `${this.setting.name}: column ${column} ${text}`, ...more });
  }

  #plan(type: string, convert: ColumnPlan["convert"], isPlain: boolean): ColumnPlan {
    const { name, missing } = this.survey;
    const gap = type !== "VARCHAR" && missing.count > 0 ? missing.first.text : undefined;
    return { name, type, isEmpty: false, reading: this.#reading, gap, convert, isPlain, remarks: this.#remarks };
  }
}
