import { runPackage } from "../command.ts";
import { products } from "./build.ts";

/** Builds and serves the page. The arguments, such as --port, are Vite's. */
export async function start(args: string[]): Promise<void> {
  await products.site();
  runPackage("vite", ["preview", "--config", "web/vite.config.ts", ...args]);
}
