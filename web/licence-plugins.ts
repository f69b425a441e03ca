// Gathers the licences of the libraries in the page and in its worker into licences.txt.

import license, { type Dependency } from "rollup-plugin-license";
import type { Plugin } from "vite";

export function licencePlugins() {
  const notices = new Set<string>();
  const output = (libraries: Dependency[]) => {
    for (const library of libraries) notices.add(library.text());
  };
  const gather = () => license({ thirdParty: { output } }) as Plugin;
  const write: Plugin = {
    name: "write-licences",
    generateBundle() {
      const source = [...notices].sort().join("\n\n");
      this.emitFile({ type: "asset", fileName: "licences.txt", source });
    },
  };
  return { forPage: [gather(), write], forWorker: () => [gather()] };
}
