/** The ways that people write numbers and dates. Each reader gives every reading that a text can have. */

/** As SQL spells it, by which mark is the decimal one. */
export interface NumberReadings {
  point?: string;
  comma?: string;
  unit?: string;
}

/** In ISO 8601, by whether the day or the month comes first. */
export interface DateReadings {
  dmy?: string;
  mdy?: string;
}

const LONGEST_VALUE = 60;
const WHOLE = /^-?(0|[1-9]\d*)$/;
/** With three digits after it, the point may group thousands. */
const FRACTION = /^-?(0|[1-9]\d*)\.(\d\d?|\d{4,20})$/;
/** Most words and dates show at once that they are no number. */
const NO_NUMBER = /^[a-z]{4}|^\d+[-/]\d/i;
const SYMBOL = "(?:[A-Z]{1,2}\\$|\\p{Sc}|USD|EUR|GBP|CHF|JPY)";
const UNIT = `(?:${SYMBOL}|%|°[CF]|kg|mg|km|cm|mm|ml|ms|kWh|lbs?|pcs|(?<= )(?:[gmlsh]|min|kr|zł))`;
const AMOUNT = new RegExp(`^([-+]?) ?(${SYMBOL})? ?([-+]?)([\\d.,' ]*\\d)([eE][-+]?\\d{1,3})?(-?) ?(${UNIT})?$`, "u");
const WITH_POINT = /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|)(?:\.(\d+))?$/;
const WITH_COMMA = /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?$/;

export const isUnit = (text: string): boolean => new RegExp(`^(${UNIT}|-|[([].*[)\\]])$`, "u").test(text);
export const isMissing = (text: string): boolean =>
  /^(n\/?a|n\.a\.|null|none|nil|\\N|[-–—?.]|--|#(n\/a|[a-z/0]+[!?]))$/i.test(text);
export const isNotFinite = (text: string): boolean => /^[-+]?(nan|inf|infinity)$/i.test(text);
/** Such as an id or a postcode. */
export const hasLeadingZero = (text: string): boolean => /^0\d+$/.test(text);

export function readNumber(text: string): NumberReadings | undefined {
  if (WHOLE.test(text)) return { point: text, comma: text };
  if (text.length > LONGEST_VALUE || NO_NUMBER.test(text) || !/[\d０-９]/.test(text)) return undefined;
  if (FRACTION.test(text)) return { point: text };
  const plain = text
    .replace(/[！-～\u00a0\u202f\u2009]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    .replaceAll("’", "'");
  const bracketed = /^\((.*)\)$/.exec(plain)?.[1];
  const [, first, before, second, digits, exponent = "", last, after] = AMOUNT.exec(bracketed ?? plain) ?? [];
  const sign = `${bracketed ? "-" : ""}${first}${second}${last}`;
  // A telephone number starts with a plus, and a code may look like 12E3.
  if (!digits || sign.length > 1 || (before && after) || /^\+[\d ]{8,}$|^\d+E\d+$/.test(plain)) return undefined;
  const [point, comma] = [WITH_POINT, WITH_COMMA].map((form) => {
    const [match, whole = "", fraction] = form.exec(digits) ?? [];
    return (
      match && `${sign === "-" ? "-" : ""}${whole.replace(/\D/g, "") || 0}${fraction ? `.${fraction}` : ""}${exponent}`
    );
  });
  return point || comma ? { point, comma, unit: before ?? after } : undefined;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const TIME = /(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(\.\d{1,9})?)? ?([ap]m)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?$/i;
/** As Excel has it. */
const FIRST_SHORT_YEAR = 30;

const padded = (number: number | string): string => String(number).padStart(2, "0");

function monthNamed(name: string): string {
  return String(MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1);
}

function isoDate(year = "", month = "", day = ""): string | undefined {
  const fullYear = year.length === 4 ? year : `${Number(year) < FIRST_SHORT_YEAR ? 20 : 19}${year}`;
  const iso = `${fullYear}-${padded(month)}-${padded(day)}`;
  const isInEveryYear = Number(month) >= 1 && Number(month) <= 12 && Number(day) >= 1 && Number(day) <= 28;
  return isInEveryYear || new Date(iso).getUTCDate() === Number(day) ? iso : undefined;
}

function readDay(text: string): DateReadings {
  const only = (iso?: string): DateReadings => ({ dmy: iso, mdy: iso });
  let parts = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/.exec(text);
  if (parts) return only(isoDate(parts[1], parts[3], parts[4]));
  parts = /^(\d\d?)\.(\d\d?)\.(\d{4})$/.exec(text) ?? /^(\d\d)\.(\d\d)\.(\d\d)$/.exec(text);
  if (parts) return only(isoDate(parts[3], parts[2], parts[1]));
  parts = /^(\d\d?)([-/])(\d\d?)\2(\d{4})$/.exec(text) ?? /^(\d\d?)(\/)(\d\d?)\/(\d\d)$/.exec(text);
  if (parts) return { dmy: isoDate(parts[4], parts[3], parts[1]), mdy: isoDate(parts[4], parts[1], parts[3]) };
  parts = /^(\d\d?)\.?[- ]([a-z]{3,9})\.?[- ](\d{4}|\d\d)$/i.exec(text);
  if (parts) return only(isoDate(parts[3], monthNamed(parts[2] as string), parts[1]));
  parts = /^([a-z]{3,9})\.? (\d\d?),? (\d{4})$/i.exec(text);
  return parts ? only(isoDate(parts[3], monthNamed(parts[1] as string), parts[2])) : {};
}

function isoTime([, hours, minutes, seconds = "00", fraction = "", half, zone = ""]: string[]): string | undefined {
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const endsDay = !/[1-9]/.test(`${minutes}${seconds}${fraction}`);
  if (Number(hours) > (half ? 12 : endsDay ? 24 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  return ` ${padded(hour)}:${minutes}:${seconds}${fraction}${zone.replace(/Z|UTC/i, "+00")}`;
}

export function readDate(text: string): DateReadings | undefined {
  if (text.length > LONGEST_VALUE || !/\d\d/.test(text)) return undefined;
  const clock = text.includes(":") ? TIME.exec(text) : null;
  const time = clock ? isoTime(clock) : "";
  const { dmy, mdy } = readDay(text.slice(0, clock?.index));
  return time !== undefined && (dmy || mdy) ? { dmy: dmy && dmy + time, mdy: mdy && mdy + time } : undefined;
}

export const isValue = (text: string): boolean => Boolean(readNumber(text) ?? readDate(text)) || hasLeadingZero(text);
