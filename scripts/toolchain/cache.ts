import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Failure } from "../command.ts";

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "relax-playground");

/** The folder of a tool in the user's cache. `install` creates it unless it is there, complete. */
export async function installOnce(
  name: string,
  version: string,
  source: string,
  install: (folder: string) => void | Promise<void>,
): Promise<string> {
  const folder = join(cache, `${name}-${version}`);
  // A marker, since conda's packages record their folder and cannot be renamed into place.
  const marker = join(folder, ".installed");
  if (!existsSync(marker)) {
    console.log(`Installing ${name} ${version} from ${source} into ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true });
    await install(folder);
    writeFileSync(marker, "");
  }
  return folder;
}

export async function download(url: string, file: string, mode = 0o644): Promise<void> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Failure(`cannot download ${url}: ${error.cause ?? error}`);
  });
  if (!response.ok) throw new Failure(`cannot download ${url}: status ${response.status}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, new Uint8Array(await response.arrayBuffer()), { mode });
}
