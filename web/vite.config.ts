import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "./",
  build: {
    outDir: "../dist/site",
    emptyOutDir: true,
    target: "es2022",
    // The editor is needed for the first screen, so splitting it off would gain nothing.
    chunkSizeWarningLimit: 800,
  },
  // One classic script: from file://, Chromium refuses a module worker made from a Blob.
  worker: { format: "iife", rollupOptions: { output: { inlineDynamicImports: true } } },
});
