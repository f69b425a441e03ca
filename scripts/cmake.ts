import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type Environment, run } from "./command.ts";
import { cmake, jsonPrefix, nativeToolchain, ninja } from "./toolchain/cpp.ts";
import { emscripten, emscriptenRoot } from "./toolchain/emscripten.ts";
import { sanitizerToolchain } from "./toolchain/sanitizers.ts";

async function configureArguments(folder: string, prefixes: string[]): Promise<string[]> {
  return [
    ...["-S", ".", "-B", folder, "-G", "Ninja", "--log-level=WARNING"],
    `-DCMAKE_MAKE_PROGRAM=${await ninja()}`,
    `-DCMAKE_PREFIX_PATH=${prefixes.join(";")}`,
  ];
}

function buildArguments(folder: string, targets: string[]): string[] {
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(availableParallelism());
  return ["--build", folder, "--parallel", jobs, "--target", ...targets];
}

/** Configures a build for this machine, and returns its compiler. */
export async function configureNative(folder: string, ...options: string[]): Promise<string> {
  const { compiler, prefixes } = await nativeToolchain();
  const args = [...(await configureArguments(folder, prefixes)), ...options];
  run(await cmake(), args, { CXX: compiler });
  return compiler;
}

export async function buildNative(...targets: string[]): Promise<void> {
  await configureNative("build/native");
  run(await cmake(), buildArguments("build/native", targets));
}

/** Builds in build/sanitized, and returns the environment that its programs run in. */
export async function buildSanitized(...targets: string[]): Promise<Environment> {
  const { prefixes, buildEnv, runEnv } = await sanitizerToolchain();
  const args = await configureArguments("build/sanitized", prefixes);
  run(await cmake(), [...args, "-DRELAX_SANITIZE=ON", "-DCMAKE_BUILD_TYPE=None"], buildEnv);
  run(await cmake(), buildArguments("build/sanitized", targets));
  return runEnv;
}

export async function configureWasm(): Promise<void> {
  const { folder, env } = await emscripten();
  const args = await configureArguments("build/wasm", [await jsonPrefix()]);
  // CMake would keep the compiler of an earlier attempt.
  const cache = "build/wasm/CMakeCache.txt";
  const toolchain = `=${join(await emscriptenRoot(), "cmake")}`;
  if (existsSync(cache) && !readFileSync(cache, "utf8").includes(toolchain)) args.push("--fresh");
  run(join(folder, "emcmake"), [await cmake(), ...args], env);
}

export async function buildWasm(...targets: string[]): Promise<void> {
  await configureWasm();
  run(await cmake(), buildArguments("build/wasm", targets), (await emscripten()).env);
}
