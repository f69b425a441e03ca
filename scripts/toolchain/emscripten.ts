import { dirname, join } from "node:path";
import { type Environment, findOnPath, outputOf, run } from "../command.ts";
import { download, installOnce } from "./cache.ts";
import { condaPackage, condaProgram, systemConda } from "./conda.ts";
import { versions } from "./versions.ts";

export interface Emscripten {
  /** Holds em++ and emcmake. */
  folder: string;
  env: Environment;
}

function fromPath(): Emscripten | undefined {
  const emcc = findOnPath("emcc");
  if (!emcc) return undefined;
  const major = Number.parseInt(outputOf(emcc, ["-dumpversion"]) ?? "", 10);
  return major >= 4 ? { folder: dirname(emcc), env: {} } : undefined;
}

async function fromConda(): Promise<Emscripten> {
  const prefix = await condaPackage("emscripten");
  return {
    folder: join(prefix, "lib", `emscripten-${versions.emscripten}`),
    env: {
      EMSDK_PYTHON: join(prefix, "bin/python3"),
      // The package brings Binaryen 117, with which every optimised link fails.
      EM_BINARYEN_ROOT: await condaPackage("binaryen"),
    },
  };
}

async function fromEmsdk(): Promise<Emscripten> {
  const version = versions.emscripten;
  const env = {
    EMSDK_PYTHON: findOnPath("python3") ?? (await condaProgram("python", "python3")),
  };
  const emsdk = await installOnce("emsdk", version, "its releases", async (folder) => {
    const archive = join(folder, "emsdk.tar.gz");
    await download(`https://github.com/emscripten-core/emsdk/archive/${version}.tar.gz`, archive);
    run("tar", ["-xzf", archive, "-C", folder, "--strip-components=1"]);
    run(join(folder, "emsdk"), ["install", version], env);
    run(join(folder, "emsdk"), ["activate", version], env);
  });
  return {
    folder: join(emsdk, "upstream/emscripten"),
    env: { ...env, EM_CONFIG: join(emsdk, ".emscripten") },
  };
}

export async function emscripten(): Promise<Emscripten> {
  return fromPath() ?? (systemConda ? fromConda() : fromEmsdk());
}
