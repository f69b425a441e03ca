import instantiate, { type Bindings } from "#relax-core";
import type { LoadOptions } from "./types.ts";

function settingsFor(wasm: LoadOptions["wasm"]) {
  if (!wasm) return {};
  if (typeof wasm === "string") return { locateFile: () => wasm };
  if ("href" in wasm) return { locateFile: () => wasm.href };
  // Even with the bytes, Emscripten would resolve the file's URL, which throws in a Blob's worker.
  return { locateFile: () => "", wasmBinary: wasm };
}

export async function loadBindings({ wasm }: LoadOptions): Promise<Bindings> {
  // What Emscripten throws wraps the reason in advice on how to build.
  let reason: unknown;
  const onAbort = (given: unknown) => {
    reason = given;
  };
  try {
    return await instantiate({ ...settingsFor(wasm), onAbort });
  } catch (cause) {
    throw new Error(`cannot load relax-core.wasm: ${reason ?? cause}`, { cause });
  }
}
