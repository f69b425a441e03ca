import { mkdirSync } from "node:fs";
import { buildSanitized } from "../../scripts/cmake.ts";
import { choose, Failure, run } from "../../scripts/command.ts";

const fuzzer = "build/sanitized/relax-fuzz";

/** How many mutations in a row each input gets. After more, a module seldom reaches a pass. */
const depths = { script: 3, python: 3, relay: 3, pipeline: 3, metadata: 3, passes: 2 };

/** Runs the named targets of targets.cpp, or all of them, and stops at the first finding. */
export async function fuzz(args: string[]): Promise<void> {
  const at = args.indexOf("--minutes");
  const minutes = at < 0 ? 1 : Number(args.splice(at, 2)[1]);
  if (!(minutes > 0)) throw new Failure("--minutes needs a number above 0");
  const chosen = (args.length > 0 ? args : Object.keys(depths)).map((name) => ({
    name,
    depth: choose(depths, name),
  }));
  const env = await buildSanitized("relax-fuzz");
  for (const { name, depth } of chosen) {
    console.log(`\n== ${name}`);
    const corpus = `build/fuzz/${name}`;
    mkdirSync(corpus, { recursive: true });
    run(fuzzer, [`--target=${name}`, `--write-seeds=${corpus}`], env);
    const flags = {
      max_total_time: Math.ceil(minutes * 60),
      mutate_depth: depth,
      max_len: 8192,
      timeout: 120,
      rss_limit_mb: 4096,
      entropic_scale_per_exec_time: 1,
      print_funcs: 0,
      artifact_prefix: `${corpus}-`,
    };
    const words = Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`);
    run(fuzzer, [`--target=${name}`, ...words, corpus], env);
  }
}
