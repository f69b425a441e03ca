import { expose, proxy } from "comlink";
import { loadCore } from "../../../wasm/src/index.ts";
import { ViewService } from "./view-service.ts";

async function connect(wasmUrl: string, onProgress: (bytes: number) => unknown) {
  // Fetched here because Emscripten's own loader aborts without saying what the server answered.
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      onProgress(received);
      controller.enqueue(chunk);
    },
  });
  const wasm = await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
  return proxy(new ViewService(await loadCore({ wasm })));
}

export type Connect = typeof connect;

expose(connect);
