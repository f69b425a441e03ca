import { bundleApi, bundleCommand } from "../bundle.ts";
import { printFirstLoad } from "../checks/first-load.ts";
import { buildNative, buildWasm } from "../cmake.ts";
import { choose, runPackage } from "../command.ts";

export const wasmCommand = "dist/relax-opt.mjs";

export const products = {
  native: () => buildNative("relax-opt"),
  async wasm() {
    await buildWasm("relax-opt");
    await bundleCommand("wasm/cli/main.ts", wasmCommand);
  },
  async site() {
    await buildWasm("relax-core");
    runPackage("vite", ["build", "--config", "web/vite.config.ts"]);
    await bundleApi();
    await bundleCommand("wasm/cli/serve.ts", "dist/serve.mjs");
    printFirstLoad();
  },
};

const made = new Set<() => Promise<void>>();

/** Builds the named products, or all of them, unless an earlier stage of this run has. */
export async function build(names: string[]): Promise<void> {
  const chosen = names.length > 0 ? names : Object.keys(products);
  for (const make of chosen.map((name) => choose(products, name))) {
    if (!made.has(make)) await make();
    made.add(make);
  }
}
