// What a browser fetches until the first result shows. tests/web/browser/first-load.test.ts holds
// this list to what Chromium does fetch.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Failure, root } from "../command.ts";

const BUDGET_BYTES = 1_800_000;

const builtSite = join(root, "dist/site");

export function firstLoad(site = builtSite): string[] {
  const assets = readdirSync(join(site, "assets"))
    .filter((name) => /^(index|worker|style|relax-core)-[^.]+\.(js|css|wasm)$/.test(name))
    .map((name) => `assets/${name}`);
  return ["index.html", ...assets.sort()];
}

/** Prints each file's size under gzip's usual level, and gives their sum. */
export function printFirstLoad(site = builtSite): number {
  const print = (bytes: number, what: string) =>
    console.log(`${bytes.toLocaleString("en").padStart(11)}  ${what}`);
  console.log("\nThe first load, in gzipped bytes:");
  let total = 0;
  for (const file of firstLoad(site)) {
    const { length } = gzipSync(readFileSync(join(site, file)));
    print(length, file);
    total += length;
  }
  print(total, `in all, of a budget of ${BUDGET_BYTES.toLocaleString("en")}`);
  return total;
}

export function checkFirstLoad(site = builtSite): void {
  const excess = printFirstLoad(site) - BUDGET_BYTES;
  if (excess > 0) throw new Failure(`the first load is ${excess} bytes past its budget`);
}
