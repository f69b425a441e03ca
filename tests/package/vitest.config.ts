import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    fileParallelism: false,
    testTimeout: 600_000,
    // Installing from a git URL is a whole build.
    hookTimeout: 3_600_000,
  },
  cacheDir: "../../node_modules/.vite",
});
