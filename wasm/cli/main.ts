// relax-opt under Node: the core's command line, and links around it.

import relaxOpt from "#relax-opt";
import { concernsLinks, runWithLinks } from "./links.ts";

const args = process.argv.slice(2);
if (concernsLinks(args)) process.exitCode = await runWithLinks(args);
else await relaxOpt({ thisProgram: "relax-opt" });
