/**
 * Indents a model's new lines as the file would. Each old line is an anchor: it shows how one indent of the model's
 * is written in the file. A new line takes that from an anchor, and adds any further levels in the file's own unit.
 */
const TAB = "\t";
const USUAL_UNIT = "    ";
const UNIT_WIDTHS = [4, 2, 3, 8];
const OPENS_BLOCK = /[:{([]\s*$/;

interface Texts {
  oldLines: string[];
  newLines: string[];
  /** The file's line for each old line. */
  matched: string[];
  fileLines: string[];
}

interface Anchor {
  line: number;
  model: string;
  file: string;
}

/** One level of indentation, as each side writes it. */
type Units = Omit<Anchor, "line">;

const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";
const hasText = (line: string): boolean => line.trim() !== "";
const indentsOf = (lines: string[]): string[] => lines.filter(hasText).map(indentOf);

export function reindent(texts: Texts): string[] {
  const { oldLines, newLines, matched } = texts;
  const anchors = oldLines.flatMap((old, line) =>
    hasText(old) ? [{ line, model: indentOf(old), file: indentOf(matched[line] ?? "") }] : [],
  );
  const [first, ...others] = anchors;
  if (!first || anchors.every(({ model, file }) => model === file && model !== "")) return newLines;

  // Models often start copying at the first visible character, which makes that line no guide to the others.
  const startsBare = first.line === 0 && first.model === "" && first.file !== "";
  const units = unitsOf(texts, startsBare ? others : anchors, startsBare ? 1 : 0);
  const lostIndent = startsBare && othersKeptTheirIndent(texts, first, others[0], units);
  const guides = lostIndent ? others : anchors;

  return newLines.map((text, line) => {
    if (!hasText(text)) return "";
    const indent = indentOf(text);
    if (lostIndent && line === 0 && indent === "") return first.file + text;
    return convert(indent, nearest(guides, indent, line, units), units) + text.slice(indent.length);
  });
}

/** Otherwise the model has moved the whole block to the margin. */
function othersKeptTheirIndent({ newLines }: Texts, first: Anchor, second: Anchor | undefined, units: Units): boolean {
  const firstLevel = measure(first.file, units.file).levels;
  if (second) {
    const stepInFile = measure(second.file, units.file).levels - firstLevel;
    return measure(second.model, units.model).levels > stepInFile;
  }
  const [opening = "", next = ""] = newLines.filter(hasText);
  return measure(indentOf(next), units.model).levels >= firstLevel + (OPENS_BLOCK.test(opening) ? 1 : 0);
}

/** The anchor with the most similar indent, and among those the closest. Without any, the margin serves. */
function nearest(anchors: Anchor[], indent: string, line: number, units: Units): Anchor {
  const width = (text: string): number => text.replaceAll(TAB, units.model === TAB ? USUAL_UNIT : units.model).length;
  const cost = (anchor: Anchor): number => {
    const isAligned = anchor.model !== indent && measure(anchor.file, units.file).spaces > 0;
    const distance = Math.abs(anchor.line - line);
    // An aligned line is a poor guide to levels, and the distance, kept below 1, only breaks ties.
    return (isAligned ? 1000 : 0) + Math.abs(width(anchor.model) - width(indent)) + distance / (distance + 1);
  };
  const [first = { line, model: "", file: "" }] = anchors;
  return anchors.reduce((best, anchor) => (cost(anchor) < cost(best) ? anchor : best), first);
}

function convert(indent: string, anchor: Anchor, units: Units): string {
  if (indent === anchor.model) return anchor.file;
  const [wanted, from] = [measure(indent, units.model), measure(anchor.model, units.model)];
  const base = measure(anchor.file, units.file);
  const levels = Math.max(0, base.levels + wanted.levels - from.levels);
  return units.file.repeat(levels) + " ".repeat(Math.max(0, base.spaces + wanted.spaces - from.spaces));
}

/** Whole levels, and the spaces left over for alignment. */
function measure(indent: string, unit: string): { levels: number; spaces: number } {
  const spaces = indent.replaceAll(TAB, "").length;
  const tabs = indent.length - spaces;
  if (unit === TAB) return { levels: tabs, spaces };
  return { levels: tabs + Math.floor(spaces / unit.length), spaces: spaces % unit.length };
}

/** The model's first `skipped` lines say nothing about its unit. */
function unitsOf({ oldLines, newLines, matched, fileLines }: Texts, anchors: Anchor[], skipped: number): Units {
  const inFile = unitInFile(indentsOf(matched), indentsOf(fileLines));
  const indents = [...indentsOf(newLines.slice(skipped)), ...indentsOf(oldLines.slice(skipped))];
  const dividesAll = (unit: string): boolean => indents.every((indent) => indent.length % unit.length === 0);
  const model = indents.some((indent) => indent.startsWith(TAB))
    ? TAB
    : (unitShownBy(anchors, inFile ?? TAB) ??
      commonestStep(indents) ??
      [USUAL_UNIT, "  "].find(dividesAll) ??
      USUAL_UNIT);
  return { model, file: inFile ?? model };
}

/** The matched lines decide between tabs and spaces, if they are indented. Undefined if no line is. */
function unitInFile(matched: string[], all: string[]): string | undefined {
  const isIndented = (indent: string): boolean => indent !== "" && indent !== " ";
  const sample = (matched.some(isIndented) ? matched : all).filter(isIndented);
  if (sample.length === 0) return undefined;
  const withTabs = sample.filter((indent) => indent.startsWith(TAB));
  return withTabs.length * 2 >= sample.length ? TAB : (commonestStep(["", ...all]) ?? USUAL_UNIT);
}

/** Two anchors at different levels in the file show how many spaces the model takes for one. */
function unitShownBy(anchors: Anchor[], fileUnit: string): string | undefined {
  const levelled = anchors.map(({ model, file }) => ({ width: model.length, ...measure(file, fileUnit) }));
  const [one, ...rest] = levelled.filter(({ spaces }) => spaces === 0);
  const other = rest.find(({ levels }) => levels !== one?.levels);
  const width = one && other ? (other.width - one.width) / (other.levels - one.levels) : 0;
  return UNIT_WIDTHS.includes(width) ? " ".repeat(width) : undefined;
}

/** The number of spaces by which one line's indent most often differs from the next. */
function commonestStep(indents: string[]): string | undefined {
  const widths = indents.filter((indent) => !indent.includes(TAB)).map((indent) => indent.length);
  const steps = widths.map((width, index) => Math.abs(width - (widths[index - 1] ?? width)));
  const votes = UNIT_WIDTHS.map((width) => steps.filter((step) => step === width).length);
  const most = Math.max(...votes);
  return most > 0 ? " ".repeat(UNIT_WIDTHS[votes.indexOf(most)] ?? 0) : undefined;
}
