// relax-opt under Node: the core's command line, and links around it.

import { setFlagsFromString } from "node:v8";
import relaxOpt from "#relax-opt";
import { concernsLinks, runWithLinks } from "./links.ts";

// A run is short. Compiling the whole core at once, on every processor, takes no longer than
// stopping for each function, and optimising only pays for code that runs long.
setFlagsFromString("--no-wasm-lazy-compilation");
setFlagsFromString("--wasm-tiering-budget=30000000");

const args = process.argv.slice(2);
if (concernsLinks(args)) process.exitCode = await runWithLinks(args);
else await relaxOpt({ thisProgram: "relax-opt" });
