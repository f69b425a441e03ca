// Where the page's own parts are: beside it on a site, or inside it in a single file.

import { base64 } from "@scure/base";
import wasmUrl from "../../../build/wasm/relax-core.wasm?url";
import type { CoreFiles } from "../core/client.ts";
import workerUrl from "../core/worker.ts?worker&url";
import icon from "../logo.svg?raw";
import { PACKED_ID, type Packed, type Parts } from "./single-file.ts";

const textOf = (id: string) => document.getElementById(id)?.textContent ?? "";

/** Null on a site. */
export const packed: Packed | null = JSON.parse(textOf(PACKED_ID) || "null");

export function coreFiles(): CoreFiles {
  if (!packed) return { workerUrl, wasmUrl };
  return {
    workerUrl: URL.createObjectURL(new Blob([packed.worker], { type: "text/javascript" })),
    wasmUrl: `data:application/wasm;base64,${packed.wasm}`,
  };
}

export async function ownParts(): Promise<Parts> {
  if (packed) return { ...packed, icon, script: textOf("script"), style: textOf("style") };
  const styleUrl = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]")?.href ?? "";
  return {
    icon,
    script: await (await get(import.meta.url)).text(),
    style: await (await get(styleUrl)).text(),
    worker: await (await get(workerUrl)).text(),
    wasm: base64.encode(new Uint8Array(await (await get(wasmUrl)).arrayBuffer())),
  };
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}
