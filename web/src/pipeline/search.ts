import type { PassInfo } from "../../../wasm/src/types.ts";

export interface PassGroup {
  name: string;
  passes: PassInfo[];
}

const stem = (word: string) => word.replace(/(?<=\w{3})(ing|ion|ed|e|s)$/, "");
const sorted = (letters: string) => [...letters].sort().join("");

const SPELLINGS: Record<string, string> = {
  amp: "precision",
  bn: "batchnorm",
  f16: "float16",
  fp16: "float16",
  f32: "float32",
  fp32: "float32",
  half: "float16",
};

/** People paste `relax.transform.FuseOps()`, and type `fuse_ops` or `fp16`. */
function wordsOf(query: string): string[] {
  const bare = query.toLowerCase().replace(/^\s*(\w+\.)+|\(.*/g, "");
  return (bare.match(/[a-z\d]+/g) ?? []).map((word) =>
    Object.hasOwn(SPELLINGS, word) ? (SPELLINGS[word] as string) : word,
  );
}

/** The passes that mention every word of the query, grouped, with the best match first. */
export function searchPasses(passes: PassInfo[], query: string): PassGroup[] {
  const words = wordsOf(query);
  const wanted = words.join("");
  const stems = words.map(stem);
  const rank = ({ name, group, summary }: PassInfo) => {
    const lowerName = name.toLowerCase().replaceAll("_", "");
    const initials = name.replace(/[^A-Z]/g, "").toLowerCase();
    const description = `${name} ${group} ${summary}`.toLowerCase();
    return [
      lowerName === wanted,
      lowerName.startsWith(wanted) || initials === wanted,
      words.every((word) => lowerName.includes(word)),
      stems.every((word) => lowerName.includes(word)),
      // People say CSE for EliminateCommonSubexpr.
      sorted(initials) === sorted(wanted),
      stems.every((word) => description.includes(word)),
    ].indexOf(true);
  };
  const matches = passes.filter((pass) => rank(pass) >= 0).sort((a, b) => rank(a) - rank(b));
  return [...new Set(matches.map((pass) => pass.group))].map((name) => ({
    name,
    passes: matches.filter((pass) => pass.group === name),
  }));
}
