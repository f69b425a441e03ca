// Gathers our licence and those of the libraries in the page, its worker and its core into licences.txt.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import license, { type Dependency } from "rollup-plugin-license";
import type { Plugin } from "vite";
import { emscriptenRoot } from "../scripts/toolchain/emscripten.ts";

/** Of what is in the WebAssembly, which the bundler cannot see into. */
export async function compiledLicences(): Promise<string[]> {
  const emscripten = await emscriptenRoot();
  const files = {
    "Relax Playground": new URL("../LICENSE", import.meta.url),
    nlohmann_json: new URL("nlohmann-json-licence.txt", import.meta.url),
    "Emscripten's runtime": join(emscripten, "LICENSE"),
    musl: join(emscripten, "system/lib/libc/musl/COPYRIGHT"),
    "libc++, libc++abi and compiler-rt": join(emscripten, "system/lib/libcxx/LICENSE.TXT"),
  };
  return Object.entries(files).map(
    ([name, file]) => `Name: ${name}\n\n${readFileSync(file, "utf8")}`,
  );
}

export function licencePlugins() {
  const notices = new Set<string>();
  const output = (libraries: Dependency[]) => {
    for (const library of libraries) notices.add(library.text());
  };
  const gather = () => license({ thirdParty: { output } }) as Plugin;
  const write: Plugin = {
    name: "write-licences",
    async generateBundle() {
      const source = [...(await compiledLicences()), ...[...notices].sort()].join("\n\n");
      this.emitFile({ type: "asset", fileName: "licences.txt", source });
    },
  };
  return { forPage: [gather(), write], forWorker: () => [gather()] };
}
