// Where the page's own parts are: beside it on a site, or inside it in a single file.

import wasmUrl from "../../../build/wasm/relax-core.wasm?url";
import type { CoreFiles } from "../core/client.ts";
import workerUrl from "../core/worker.ts?worker&url";
import type { Packed } from "./single-file.ts";

export const textOf = (id: string) => document.getElementById(id)?.textContent ?? "";

/** Null on a site. */
export const packed: Packed | null = JSON.parse(textOf("packed") || "null");

export function coreFiles(): CoreFiles {
  if (!packed) return { workerUrl, wasmUrl };
  return {
    workerUrl: URL.createObjectURL(new Blob([packed.worker], { type: "text/javascript" })),
    wasmUrl: `data:application/wasm;base64,${packed.wasm}`,
  };
}
