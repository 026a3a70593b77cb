/**
 * Fuzzy matching, for menus. Each word of a query must have its letters in the text, in order and in any case. A match
 * scores for starting the text, for starting words and for runs of letters, and loses for gaps.
 */

/** Of the text, or of a part of a path. It is no more than a word's start and a gap, so a whole run cannot be beaten. */
const NAME_START = 11;
const WORD_START = 8;
const IN_A_RUN = 5;
const FAVOURED = 6;
const GAP = 3;
const SKIPPED_LETTER = 0.5;
const SEPARATORS = " /\\-_.:,";

/** One letter of a word at one place in the text, by the best way there. */
interface Hit {
  at: number;
  score: number;
  /** What the next letter earns by following at once: a run is as good as its start. */
  runBonus: number;
  previous?: Hit;
}

/**
 * Undefined where the text does not match. Letters from `favouredFrom` on count for more. A text that cannot reach
 * `toBeat` may be passed over, which spares nearly all the work where most of a long list matches.
 */
export type Scorer = (text: string, favouredFrom?: number, toBeat?: number) => number | undefined;

export function fuzzyScorer(query: string): Scorer {
  const words = wordsOf(query);
  if (words.length === 0) return () => 0;
  const perfect = words.length * (2 * NAME_START - WORD_START) + words.join("").length * (WORD_START + FAVOURED);
  return (text, favouredFrom = text.length, toBeat = -Infinity) => {
    // Less than any other difference, so that length only breaks ties.
    const forShortness = SKIPPED_LETTER / (2 + text.length);
    if (perfect + forShortness < toBeat) return undefined;
    let score = 0;
    for (const word of words) {
      const hit = bestMatch(word, text, favouredFrom);
      if (!hit) return undefined;
      score += hit.score;
    }
    return score + forShortness;
  };
}

/** The items that match, best first. Equals keep their order, so an empty query changes nothing. */
export function fuzzyRank<T>(query: string, items: readonly T[], textOf: (item: T) => string): T[] {
  const scoreOf = fuzzyScorer(query);
  const matches = items.flatMap((item) => {
    const score = scoreOf(textOf(item));
    return score === undefined ? [] : [{ item, score }];
  });
  return matches.sort((a, b) => b.score - a.score).map(({ item }) => item);
}

/** Where the query's letters are in the text, ascending, in UTF-16 units. Empty if it does not match. */
export function matchedPositions(query: string, text: string): number[] {
  const positions = new Set<number>();
  for (const word of wordsOf(query)) {
    const last = bestMatch(word, text, nameStart(text));
    if (!last) return [];
    for (let hit: Hit | undefined = last; hit; hit = hit.previous) positions.add(hit.at);
  }
  return [...positions].sort((a, b) => a - b);
}

/** Where the last part of a path starts. A folder's path may end in a slash. */
export const nameStart = (path: string): number => path.lastIndexOf("/", path.length - 2) + 1;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  let [best, bestDistance]: [string | undefined, number] = [undefined, Math.max(1, Math.round(word.length / 3)) + 1];
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(fold(word), fold(candidate));
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** İ is the one letter whose lower case is longer, which would shift every position after it. */
const fold = (text: string): string => (text.includes("İ") ? text.replaceAll("İ", "i") : text).toLowerCase();

const wordsOf = (query: string): string[] => fold(query).split(/\s+/).filter(Boolean);

function bestMatch(word: string, text: string, favouredFrom: number): Hit | undefined {
  const folded = fold(text);
  if (!holdsInOrder(folded, word)) return undefined;
  let hits: Hit[] = [];
  for (let index = 0; index < word.length; index++) {
    const letter = word.charAt(index);
    const earlier = hits;
    hits = [];
    let passed = 0;
    let bestPassed: Hit | undefined;
    for (let at = folded.indexOf(letter, (earlier[0]?.at ?? -1) + 1); at >= 0; at = folded.indexOf(letter, at + 1)) {
      let adjacent: Hit | undefined;
      for (let hit = earlier[passed]; hit && hit.at < at; hit = earlier[++passed]) {
        if (hit.at === at - 1) adjacent = hit;
        if (!bestPassed || afterGap(hit, at) >= afterGap(bestPassed, at)) bestPassed = hit;
      }
      const hit = bestWayTo(at, placeBonus(text, at), adjacent, bestPassed);
      if (at >= favouredFrom) hit.score += FAVOURED;
      hits.push(hit);
    }
  }
  return hits.reduce((best, hit) => (hit.score > best.score ? hit : best));
}

function bestWayTo(at: number, bonus: number, adjacent?: Hit, distant?: Hit): Hit {
  // Where a word starts says most about what was meant.
  if (!distant) return { at, score: bonus * 2, runBonus: runBonusOf(bonus), previous: undefined };
  const jump = afterGap(distant, at) + bonus;
  const runBonus = Math.max(adjacent?.runBonus ?? 0, runBonusOf(bonus));
  if (adjacent && adjacent.score + runBonus >= jump) {
    return { at, score: adjacent.score + runBonus, runBonus, previous: adjacent };
  }
  return { at, score: jump, runBonus: runBonusOf(bonus), previous: distant };
}

const runBonusOf = (bonus: number): number => (bonus > 0 ? WORD_START : IN_A_RUN);

const afterGap = (hit: Hit, at: number): number => hit.score - GAP - SKIPPED_LETTER * (at - hit.at - 1);

function placeBonus(text: string, at: number): number {
  const before = text.charAt(at - 1);
  if (at === 0 || before === "/") return NAME_START;
  const isHump = before >= "a" && before <= "z" && text.charAt(at) >= "A" && text.charAt(at) <= "Z";
  return isHump || SEPARATORS.includes(before) ? WORD_START : 0;
}

function holdsInOrder(text: string, word: string): boolean {
  for (let index = 0, at = -1; index < word.length; index++) {
    at = text.indexOf(word.charAt(index), at + 1);
    if (at < 0) return false;
  }
  return true;
}

/** Adding, dropping or changing a letter costs one, and so does swapping two. */
function editDistance(a: string, b: string): number {
  const table: number[][] = [];
  const cost = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (table[i]?.[j] ?? Infinity));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    table[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const changed = cost(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cost(i - 2, j - 2) + 1 : Infinity;
      row[j] = Math.min(changed, swapped, cost(i - 1, j) + 1, cost(i, j - 1) + 1);
    }
  }
  return cost(a.length, b.length);
}
