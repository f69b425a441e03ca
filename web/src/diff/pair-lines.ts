// Pairs the lines of two versions of a function by likeness. A pass often rewrites every line, and
// a diff that looks only for equal lines would then pair nothing.

/** An index on each side. In a list of pairs, both indices increase. */
export type Pair = readonly [number, number];

/** Comparing every line with every other is quadratic, so longer stretches are cut up first. */
const MAX_COMPARISONS = 40_000;
const MIN_LIKENESS = 0.4;
/** About a screen of lines. */
const LONG_STRETCH = 24;
const MIN_PAIRED_SHARE = 0.6;

const wordsOf = (line: string): string[] => line.match(/\w+/g) ?? [];
const firstWord = (line: string) => /\w+/.exec(line)?.[0] ?? "";

export function pairLines(before: string[], after: string[]): Pair[] {
  // Most passes leave most functions alone.
  if (before.length === after.length && before.every((line, index) => line === after[index])) {
    return before.map((_, index) => [index, index]);
  }
  return pairAround(uniqueMatches(before, after), before, after, pairRewritten);
}

/** Pairs the keys that occur once on each side, leaving out the fewest that are out of order. */
export function uniqueMatches(before: string[], after: string[]): Pair[] {
  const beforeIndex = indexOfUnique(before);
  const afterIndex = indexOfUnique(after);
  const matches: Pair[] = [];
  for (const [key, index] of beforeIndex) {
    const other = afterIndex.get(key);
    if (other !== undefined) matches.push([index, other]);
  }
  return longestInOrder(matches);
}

/** Patience sorting: `ends[n]` is the chain of n + 1 pairs whose last one is the earliest. */
function longestInOrder(pairs: Pair[]): Pair[] {
  type Chain = { pair: Pair; earlier?: Chain };
  const ends: Chain[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Chain).pair[1] < pair[1]) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair, earlier: ends[low - 1] };
  }
  const longest: Pair[] = [];
  for (let chain = ends.at(-1); chain; chain = chain.earlier) longest.push(chain.pair);
  return longest.reverse();
}

function indexOfUnique(keys: string[]): Map<string, number> {
  const lastIndex = new Map(keys.map((key, index) => [key, index]));
  keys.forEach((key, index) => {
    if (lastIndex.get(key) !== index) lastIndex.delete(key);
  });
  return lastIndex;
}

/** Keeps the anchors and lets `pairGap` pair the lines between them. */
function pairAround(
  anchors: Pair[],
  before: string[],
  after: string[],
  pairGap: (before: string[], after: string[]) => Pair[],
): Pair[] {
  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  for (const anchor of [...anchors, [before.length, after.length] as const]) {
    if (i < anchor[0] && j < anchor[1]) {
      for (const [a, b] of pairGap(before.slice(i, anchor[0]), after.slice(j, anchor[1]))) {
        pairs.push([i + a, j + b]);
      }
    }
    pairs.push(anchor);
    [i, j] = [anchor[0] + 1, anchor[1] + 1];
  }
  return pairs.slice(0, -1);
}

function pairRewritten(before: string[], after: string[]): Pair[] {
  const [shorter, longer] = [before.length, after.length].sort((a, b) => a - b) as [number, number];
  const isSmall = shorter * longer <= MAX_COMPARISONS;
  if (isSmall && shorter < LONG_STRETCH) return pairByLikeness(before, after);
  // A binding usually keeps its name, which is the line's first word.
  const anchors = uniqueMatches(before.map(firstWord), after.map(firstWord));
  const pairAll = () =>
    isSmall ? pairByLikeness(before, after) : pairAround(anchors, before, after, pairInHalves);
  if (shorter < LONG_STRETCH || anchors.length * 4 >= shorter) return pairAll();

  // With other names and few likenesses it is written anew, and pairs would be matters of chance.
  const enough = MIN_PAIRED_SHARE * longer;
  const pairs = shorter >= enough ? pairAll() : [];
  if (pairs.length >= enough) return pairs;
  return pairByLikeness(before.slice(0, 1), after.slice(0, 1));
}

function pairInHalves(before: string[], after: string[]): Pair[] {
  if (before.length * after.length <= MAX_COMPARISONS) return pairByLikeness(before, after);
  return pairAround([[before.length >> 1, after.length >> 1]], before, after, pairInHalves);
}

/** The pairing with the greatest total likeness, by dynamic programming. */
function pairByLikeness(before: string[], after: string[]): Pair[] {
  const left = before.map(profileOf);
  const right = after.map(profileOf);
  const holders = new Map<string, number[]>();
  right.forEach(({ words }, j) => {
    for (const word of words) {
      const lines = holders.get(word);
      if (lines) lines.push(j);
      else holders.set(word, [j]);
    }
  });
  const width = right.length + 1;
  const totals = new Float64Array((left.length + 1) * width);
  const best = (i: number, j: number) => totals[i * width + j] as number;

  left.forEach((a, i) => {
    // Counted from the words, which spares a look-up for each word in each other line.
    const shared = new Int32Array(right.length);
    for (const word of a.words) for (const j of holders.get(word) ?? []) (shared[j] as number)++;
    right.forEach((b, j) => {
      const paired = best(i, j) + likeness(a, b, shared[j] as number);
      totals[(i + 1) * width + j + 1] = Math.max(paired, best(i, j + 1), best(i + 1, j));
    });
  });

  const pairs: Pair[] = [];
  for (let i = left.length, j = right.length; i > 0 && j > 0; ) {
    if (best(i, j) === best(i - 1, j)) i--;
    else if (best(i, j) === best(i, j - 1)) j--;
    else pairs.push([--i, --j]);
  }
  return pairs.reverse();
}

interface Profile {
  line: string;
  name: string;
  words: Set<string>;
}

function profileOf(line: string): Profile {
  return { line, name: firstWord(line), words: new Set(wordsOf(line)) };
}

function likeness(a: Profile, b: Profile, sharedWords: number): number {
  if (a.line === b.line) return 1.5;
  const overlap = (2 * sharedWords) / (a.words.size + b.words.size || 1);
  const score = overlap + (a.name === b.name ? 0.15 : 0);
  // Squared, so that one close pair outweighs two loose ones.
  return score < MIN_LIKENESS ? 0 : score ** 2;
}
