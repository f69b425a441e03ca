import { chmodSync } from "node:fs";
import { build } from "esbuild";

/** Joins Emscripten's relax-opt and the code for links into one executable file. */
export async function bundleCommand(outfile: string): Promise<void> {
  await build({
    entryPoints: ["wasm/cli/main.ts"],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    banner: { js: "#!/usr/bin/env node" },
  });
  chmodSync(outfile, 0o755);
}
