import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    // One browser at a time, and waits that are generous enough for a busy machine.
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000 } },
    // Emscripten's loader finds its .wasm by its own URL, so Node must load it untransformed.
    server: { deps: { external: [/relax-core\.mjs$/] } },
  },
  cacheDir: "../../node_modules/.vite",
});
