// @ts-check
// Runs a task of scripts/tasks/. This file is JavaScript because it runs before tsx is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @param {string} path from the repository root */
const inRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const lock = readFileSync(inRoot("package-lock.json"), "utf8");
const installedLock = inRoot("node_modules/.installed-lock.json");
if (!existsSync(installedLock) || readFileSync(installedLock, "utf8") !== lock) {
  console.log("Installing the packages of package-lock.json into node_modules");
  // `npm run` hands on the user's allow-scripts as a variable, in which form `npm ci` refuses it. None
  // of the packages needs its install script.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_allow[-_]scripts$/i.test(name)),
  );
  const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", args, { cwd: inRoot(""), env, stdio: "inherit" });
  if (status !== 0) process.exit(1);
  writeFileSync(installedLock, lock);
}

const { register } = await import("tsx/esm/api");
register();
const { main } = await import("./main.ts");
await main(process.argv.slice(2));
