// relax-opt under Node: the core's command line, and links around it.

import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import relaxOpt from "#relax-opt";
import { concernsLinks, runWithLinks } from "./links.ts";

// A run is short. Compiling the whole core at once, on every processor, takes no longer than
// stopping for each function, and optimising only pays for code that runs long.
setFlagsFromString("--no-wasm-lazy-compilation");
setFlagsFromString("--wasm-tiering-budget=300000000");

/** Node optimises on four threads however few processors there are, which would crowd out the run. */
function keepProcessorForRun() {
  setFlagsFromString(`--wasm-num-compilation-tasks=${Math.max(1, availableParallelism() - 1)}`);
}

const args = process.argv.slice(2);
if (concernsLinks(args)) process.exitCode = await runWithLinks(args);
else await relaxOpt({ thisProgram: "relax-opt", onRuntimeInitialized: keepProcessorForRun });
