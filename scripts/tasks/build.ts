import { bundleCommand } from "../bundle-command.ts";
import { buildNative, buildWasm } from "../cmake.ts";
import { choose, runPackage } from "../command.ts";

export const wasmCommand = "dist/relax-opt.mjs";

export const products = {
  native: () => buildNative("relax-opt"),
  async wasm() {
    await buildWasm("relax-opt");
    await bundleCommand(wasmCommand);
  },
  async site() {
    await buildWasm("relax-core");
    runPackage("vite", ["build", "--config", "web/vite.config.ts"]);
  },
};

/** Builds the named products, or all of them. */
export async function build(names: string[]): Promise<void> {
  const chosen = names.length > 0 ? names : Object.keys(products);
  for (const make of chosen.map((name) => choose(products, name))) await make();
}
