import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { checkLessons } from "./lesson-plugin.ts";
import { licencePlugins } from "./licence-plugins.ts";
import { offlinePlugins } from "./offline-plugins.ts";

const licences = licencePlugins();

export default defineConfig({
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "./",
  define: { CORE_BYTES: statSync(new URL("../build/wasm/relax-core.wasm", import.meta.url)).size },
  plugins: [
    checkLessons(fileURLToPath(new URL(".", import.meta.url))),
    offlinePlugins(),
    licences.forPage,
  ],
  build: {
    outDir: "../dist/site",
    emptyOutDir: true,
    target: "es2022",
    // The oldest that have light-dark(). Safari's gets the prefixes that it needs, as of user-select.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    cssCodeSplit: false,
    // Slower than the default, and 4% smaller. The licences are in licences.txt.
    minify: "terser",
    terserOptions: { compress: { passes: 2 }, format: { comments: false } },
    reportCompressedSize: false,
    modulePreload: false,
    // A library that two later parts share is named after its file, and must not pass for the page's.
    rollupOptions: {
      output: {
        chunkFileNames: ({ name }) => `assets/${name === "index" ? "shared" : name}-[hash].js`,
      },
    },
    chunkSizeWarningLimit: 1200,
  },
  // One classic script: from file://, Chromium refuses a module worker made from a Blob.
  worker: {
    format: "iife",
    plugins: licences.forWorker,
    rollupOptions: { output: { inlineDynamicImports: true } },
  },
});
