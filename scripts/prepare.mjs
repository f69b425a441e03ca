// @ts-check
// npm runs this when it installs the package from a git URL or a folder, which has to be built.
// It also runs it after `npm ci` and `npm install` in a checkout, where nothing is to be done.
import { realpathSync } from "node:fs";

const checkout = realpathSync(new URL("..", import.meta.url));
const installedInto = process.env.npm_config_local_prefix ?? checkout;

if (realpathSync(installedInto) !== checkout) {
  process.argv.splice(2, Infinity, "build", "wasm", "site");
  await import("./run.mjs");
}
