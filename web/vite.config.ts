import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { checkLessons } from "./lesson-plugin.ts";
import { offlinePlugins } from "./offline-plugins.ts";

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "./",
  plugins: [checkLessons(fileURLToPath(new URL(".", import.meta.url))), offlinePlugins()],
  build: {
    outDir: "../dist/site",
    emptyOutDir: true,
    target: "es2022",
    // One script, which the single file holds whole.
    rollupOptions: { output: { inlineDynamicImports: true } },
    modulePreload: false,
    chunkSizeWarningLimit: 1200,
  },
  // One classic script: from file://, Chromium refuses a module worker made from a Blob.
  worker: { format: "iife", rollupOptions: { output: { inlineDynamicImports: true } } },
});
