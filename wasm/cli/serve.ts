// relax-playground: serves the site that lies beside this script in the package.

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { siteHandler } from "./site-handler.ts";

const USAGE = `usage: relax-playground [--port NUMBER]

Serves Relax Playground to this machine, on port 4173 by default. Port 0 takes any free one.`;

function refuse(message: string, status: number): never {
  console.error(`relax-playground: ${message}`);
  process.exit(status);
}

function readOptions() {
  const options = {
    port: { type: "string", default: "4173" },
    help: { type: "boolean", short: "h" },
  } as const;
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse(`${(error as Error).message}\n${USAGE}`, 2);
  }
}

function serve(port: string) {
  if (!/^\d+$/.test(port) || Number(port) > 65535) {
    refuse(`--port needs a number from 0 to 65535, but got "${port}"`, 2);
  }
  const site = fileURLToPath(new URL("site", import.meta.url));
  const server = createServer(siteHandler(site));
  server.on("error", ({ message }) => refuse(`${message}. Choose another port with --port.`, 1));
  server.listen(Number(port), "localhost", () => {
    const { port } = server.address() as AddressInfo;
    console.log(`Relax Playground is at http://localhost:${port}/`);
  });
}

const { port, help } = readOptions();
if (help) console.log(USAGE);
else serve(port);
