// The package's scripts: two commands, and the JavaScript API.

import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { Failure, runPackage } from "./command.ts";

/** Joins a program and what it imports into one executable file. */
export async function bundleCommand(entry: string, outfile: string): Promise<void> {
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    external: ["sirv"],
    format: "esm",
    platform: "node",
    target: "node20",
    banner: { js: "#!/usr/bin/env node" },
  });
  chmodSync(outfile, 0o755);
}

/**
 * When it cannot load, Emscripten 4.0.9 both throws and rejects a promise that nothing holds, which
 * ends a Node process even where the caller catches the error.
 */
const withOneRejection = (loader: string) => loader.replaceAll("readyPromiseReject(e);", "");

/** After the site, whose WebAssembly it uses. The browser's script names no module of Node's. */
export async function bundleApi(): Promise<void> {
  rmSync("dist/api", { recursive: true, force: true });
  mkdirSync("dist/api");
  const wasm = readdirSync("dist/site/assets").find((name) => name.endsWith(".wasm"));
  if (!wasm) throw new Failure("dist/site/assets has no .wasm file; build the site first");
  const beside = 'new URL("relax-core.wasm"';
  for (const platform of ["node", "browser"] as const) {
    const { outputFiles } = await build({
      entryPoints: ["wasm/src/index.ts"],
      write: false,
      bundle: true,
      format: "esm",
      platform,
      target: "es2022",
    });
    const script = outputFiles[0]?.text;
    if (!script?.includes(beside)) throw new Failure(`Emscripten's loader has no ${beside}, …)`);
    const inSite = `new URL("../site/assets/${wasm}"`;
    writeFileSync(`dist/api/${platform}.js`, withOneRejection(script).replaceAll(beside, inSite));
  }
  runPackage("tsc", ["--project", "wasm/declarations.tsconfig.json"]);
}
