// relax-opt under Node: the core's command line, and links around it.

import { setFlagsFromString } from "node:v8";
import relaxOpt from "#relax-opt";
import { concernsLinks, runWithLinks } from "./links.ts";

const args = process.argv.slice(2);

// A run is short. Compiling the whole core at once, on every processor, takes no longer than
// stopping for each function.
setFlagsFromString("--no-wasm-lazy-compilation");
// Counting calls to find the hot functions costs a tenth of a run, and their optimised code comes
// too late to win it back, unless kernels run. FoldConstant's are seldom large enough.
const runsKernels = args.some((arg) => /^--(run|check|reduce)\b/.test(arg));
setFlagsFromString(
  runsKernels ? "--wasm-tiering-budget=300000000" : "--no-wasm-dynamic-tiering --no-wasm-tier-up",
);

if (concernsLinks(args)) process.exitCode = await runWithLinks(args);
else await relaxOpt({ thisProgram: "relax-opt" });
