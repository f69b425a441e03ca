// @ts-check
// npm runs this when it installs the package from a git URL or a folder, which has to be built.
// It also runs it after `npm ci` and `npm install` in a checkout, where nothing is to be done.
import { existsSync, realpathSync } from "node:fs";

const checkout = realpathSync(new URL("..", import.meta.url));
const installedInto = process.env.npm_config_local_prefix ?? checkout;
// The packed package, which may be installed as a folder too, is built and has no sources.
const hasSources = existsSync(new URL("run.mjs", import.meta.url));

if (hasSources && realpathSync(installedInto) !== checkout) {
  process.argv.splice(2, Infinity, "build", "wasm", "site");
  await import("./run.mjs");
}
