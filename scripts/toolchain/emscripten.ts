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

/** Only the pinned version will do: others compile for minutes, and then fail to link or to bundle. */
export function fromPath(): Emscripten | undefined {
  const emcc = findOnPath("emcc");
  if (!emcc || outputOf(emcc, ["-dumpversion"])?.split("-")[0] !== versions.emscripten)
    return undefined;
  const folder = dirname(emcc);
  const binaryen = outputOf(join(folder, "em-config"), ["BINARYEN_ROOT"]) ?? "";
  const version = /\d+/.exec(outputOf(join(binaryen, "bin/wasm-opt"), ["--version"]) ?? "");
  return Number(version?.[0]) >= Number(versions.binaryen) ? { folder, env: {} } : undefined;
}

export const hasCondaPackage = (platform: string, arch: string) =>
  platform === "linux" && arch === "x64";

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
  const hasConda = systemConda && hasCondaPackage(process.platform, process.arch);
  return fromPath() ?? (hasConda ? fromConda() : fromEmsdk());
}

/** The folder of Emscripten's own files, which its programs may only be links to. */
export async function emscriptenRoot(): Promise<string> {
  const { folder, env } = await emscripten();
  return outputOf(join(folder, "em-config"), ["EMSCRIPTEN_ROOT"], env) ?? folder;
}
