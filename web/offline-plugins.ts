// What the build adds for use without a network: the policy, the service worker, the single file.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import type { Plugin, PluginOption } from "vite";
import { VitePWA } from "vite-plugin-pwa";
import {
  contentSecurityPolicy,
  integrityOf,
  wholeScriptOf,
  writeSingleFile,
} from "./src/offline/single-file.ts";

/**
 * CodeMirror mounts its styles with style-mod, which in a document writes a <style> that the policy
 * forbids. This makes it adopt a style sheet, as it does in a shadow root.
 */
const adoptedStyles: Plugin = {
  name: "adopted-styles",
  transform(code, id) {
    if (!id.endsWith("/style-mod.js")) return null;
    const onlyInShadowRoots = "!root.head && ";
    if (!code.includes(onlyInShadowRoots)) this.error("style-mod has changed; see this plugin");
    return code.replace(onlyInShadowRoots, "");
  },
};

/** Writes a script and all that it imports as one, which a single file needs, and gives its text. */
function joinPieces(firstPiece: string): string {
  const outfile = wholeScriptOf(firstPiece);
  buildSync({ entryPoints: [firstPiece], outfile, format: "esm", bundle: true, minify: true });
  return readFileSync(outfile, "utf8");
}

export function offlinePlugins(): PluginOption[] {
  let site = "";
  const self = "'self'";
  const policy = contentSecurityPolicy({ script: self, style: self, worker: self, files: self });

  const singleFile: Plugin = {
    name: "single-file",
    writeBundle({ dir = "" }, bundle) {
      site = dir;
      const find = (pattern: RegExp) => {
        const [name, ...others] = Object.keys(bundle).filter((file) => pattern.test(file));
        if (!name || others.length > 0) this.error(`expected one file that matches ${pattern}`);
        return join(site, name);
      };
      const parts = {
        script: joinPieces(find(/^assets\/index-.*\.js$/)),
        style: readFileSync(find(/\.css$/), "utf8"),
        icon: readFileSync(new URL("./src/logo.svg", import.meta.url), "utf8"),
        worker: readFileSync(find(/^assets\/worker-.*\.js$/), "utf8"),
        wasm: readFileSync(find(/\.wasm$/), "base64"),
      };
      writeFileSync(join(site, "../relax-playground.html"), writeSingleFile(parts, null));
    },
  };

  // With these, a release that is half uploaded or half cached fails to install as a whole.
  const integrityAt = (url: string) => integrityOf(readFileSync(join(site, url)));

  return [
    {
      name: "content-security-policy",
      apply: "build",
      transformIndexHtml: () => [
        { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: policy } },
      ],
    },
    adoptedStyles,
    singleFile,
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,svg}"],
        maximumFileSizeToCacheInBytes: 64 * 2 ** 20,
        inlineWorkboxRuntime: true,
        clientsClaim: true,
        // Other pages may live below the same path.
        navigateFallback: null,
        ignoreURLParametersMatching: [/./],
        manifestTransforms: [
          (entries) => ({
            manifest: entries.map((entry) => ({ ...entry, integrity: integrityAt(entry.url) })),
          }),
        ],
      },
    }),
  ];
}
