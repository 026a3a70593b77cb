/** Each file of a pattern is read by its own evidence. This tells where they do not fit together. */
import { counted } from "../../protocol/describe.ts";
import { kindOf } from "../sql.ts";
import { quoted, type Remark, type TableColumn } from "./table.ts";

const MOST_NAMED = 3;

/** A column, as one of the files has it. */
export type Sighting = TableColumn & { file: string };

export function disagreementsOver(columns: Sighting[][], files: string[]): Remark[] {
  const filled = columns.map((sightings) => sightings.filter(({ isEmpty }) => !isEmpty));
  return [
    ...absences(columns, files, " If they have no header, add #header=0 to the name."),
    ...columns.flatMap(gaps),
    ...filled.flatMap((each) => [types, ways, units].flatMap((judge) => judge(each))),
  ];
}

export function differInKind(sightings: Sighting[]): boolean {
  const kinds = sightings
    .filter(({ isEmpty }) => !isEmpty)
    .map(({ type }) => kindOf(type).replace("timestamp", "date"));
  return new Set(kinds).size > 1;
}

export const widening = (sightings: Sighting[], type: string): Remark[] =>
  say(sightings, `is ${type}, since its type differs: ${firstOfEach(sightings, (each) => each.type)}.`);

export function clash(sightings: Sighting[]): Remark[] {
  const cases = firstOfEach(sightings, ({ type }) => type);
  const text = `has types that cannot be joined without changing a value, so * gives it as text: ${cases}. Query the files apart, cast it in each, and join them with UNION ALL.`;
  return say(sightings, text, { isAmbiguity: true });
}

export function absences(columns: Sighting[][], files: string[], ifNoneShared = ""): Remark[] {
  const partial = columns.filter((sightings) => sightings.length < files.length);
  if (partial.length === 0) return [];
  const cases = partial.slice(0, MOST_NAMED).map((sightings) => {
    const holders = new Set(sightings.map(({ file }) => file));
    return `${files.find((file) => !holders.has(file))} lacks ${sightings[0]?.name}`;
  });
  const more = partial.length > MOST_NAMED ? `, and ${counted(partial.length - MOST_NAMED, "more column")}` : "";
  const hint = partial.length === columns.length ? ifNoneShared : "";
  return [{ text: `The files' columns differ, and what a file lacks is NULL: ${cases.join(", ")}${more}.${hint}` }];
}

function gaps(sightings: Sighting[]): Remark[] {
  const blank = sightings.find(({ isEmpty, gap }) => isEmpty && gap);
  const isConverted = !differInKind(sightings) && sightings.some(({ type }) => type !== "VARCHAR");
  return blank?.gap && isConverted ? say(sightings, `has NULL for ${quoted(blank.gap)} in ${blank.file}.`) : [];
}

function types(sightings: Sighting[]): Remark[] {
  const cases = firstOfEach(sightings, ({ type }) => type);
  if (differInKind(sightings)) return say(sightings, `is text, since its type differs: ${cases}.`);
  const isRounded = sightings.some(({ type }) => type === "DOUBLE") && sightings.some(isLongerThanDouble);
  return isRounded ? say(sightings, `is rounded to 15 digits, since its type differs: ${cases}.`) : [];
}

const isLongerThanDouble = ({ type, largest = 0 }: Sighting): boolean =>
  type.startsWith("DECIMAL") || (type !== "DOUBLE" && largest > Number.MAX_SAFE_INTEGER);

function ways(sightings: Sighting[]): Remark[] {
  const guessed = sightings.find(({ reading }) => reading?.isGuess);
  const other = guessed && sightings.find(({ reading }) => reading && reading.way !== guessed.reading?.way);
  if (!guessed?.reading || !other?.reading) return [];
  const { choice, way, example } = guessed.reading;
  const text = `is ambiguous: ${guessed.file} has ${example}, but ${other.file} is written in another way. After the name, add #${choice}=${other.reading.way} if both are written alike, or else #${choice}=${way}.`;
  return say(sightings, text, { isAmbiguity: true });
}

function units(sightings: Sighting[]): Remark[] {
  const priced = sightings.filter(({ unit }) => unit);
  if (new Set(priced.map(({ unit }) => unit)).size < 2) return [];
  const cases = firstOfEach(priced, ({ unit }) => unit);
  return say(sightings, `has units that differ: ${cases}. Query the files apart, or add #types=text to the name.`, {
    isAmbiguity: true,
  });
}

const firstOfEach = (sightings: Sighting[], trait: (sighting: Sighting) => string | undefined): string =>
  [...Map.groupBy(sightings, trait)].map(([value, [first]]) => `${value} in ${first?.file}`).join(", ");

const say = ([first]: Sighting[], text: string, more?: Partial<Remark>): Remark[] => [
  { column: first?.name, text: `Column ${first?.name} ${text}`, ...more },
];
