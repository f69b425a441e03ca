import { spawn } from "node:child_process";
import { once } from "node:events";
import { products } from "./build.ts";

/** Builds and serves the page. The arguments, such as --port, are Vite's. */
export async function start(args: string[]): Promise<void> {
  await products.site();
  const preview = ["preview", "--config", "web/vite.config.ts", ...args];
  const server = spawn("node_modules/.bin/vite", preview, { stdio: "inherit" });
  // Otherwise the server would outlive this process and keep its port.
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.on(signal, () => server.kill(signal));
  const [status] = await once(server, "exit");
  process.exitCode = status ?? 0;
}
