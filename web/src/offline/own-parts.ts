// The page's own parts as text, for "Save as HTML".

import { base64 } from "@scure/base";
import icon from "../logo.svg?raw";
import { coreFiles, packed, textOf } from "./parts.ts";
import { type Parts, wholeScriptOf } from "./single-file.ts";

export async function ownParts(): Promise<Parts> {
  if (packed) return { ...packed, icon, script: textOf("script"), style: textOf("style") };
  const scriptUrl = document.querySelector<HTMLScriptElement>("script[type=module]")?.src ?? "";
  const styleUrl = document.querySelector<HTMLLinkElement>("link[rel=stylesheet]")?.href ?? "";
  const { workerUrl, wasmUrl } = coreFiles();
  return {
    icon,
    script: await (await get(wholeScriptOf(scriptUrl))).text(),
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
