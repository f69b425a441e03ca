import { expose, proxy } from "comlink";
import { loadCore } from "../../../wasm/src/index.ts";
import { ViewService } from "./view-service.ts";

async function connect(wasmUrl: string) {
  // Fetched here because Emscripten's own loader aborts without saying what the server answered.
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return proxy(new ViewService(await loadCore({ wasm: await response.arrayBuffer() })));
}

export type Connect = typeof connect;

expose(connect);
