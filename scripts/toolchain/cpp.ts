import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findOnPath, outputOf } from "../command.ts";
import { condaPackage, condaProgram } from "./conda.ts";
import { versions } from "./versions.ts";

function versionOf(program: string): { major: number; minor: number } {
  const [, major, minor] =
    /version (\d+)\.(\d+)/.exec(outputOf(program, ["--version"]) ?? "") ?? [];
  return { major: Number(major), minor: Number(minor) };
}

export async function cmake(): Promise<string> {
  const { major, minor } = versionOf("cmake");
  return major > 3 || (major === 3 && minor >= 24) ? "cmake" : condaProgram("cmake", "cmake");
}

export async function ninja(): Promise<string> {
  return findOnPath("ninja") ?? condaProgram("ninja", "ninja");
}

/** Only the pinned major version will do, since each formats and warns differently. */
export async function clangTool(name: "clang-format" | "clang-tidy"): Promise<string> {
  const pinned = Number.parseInt(versions["clang-tools"], 10);
  const system = [`${name}-${pinned}`, name].find((path) => versionOf(path).major === pinned);
  // clang-tidy needs the compiler's own headers, such as stddef.h.
  return system ?? join(await condaPackage("clang-tools", `clang-${pinned}`), "bin", name);
}

/** The prefix of a library: the system's if that has the header, else conda-forge's. */
async function library(name: "nlohmann_json" | "gmock", header: string): Promise<string> {
  const chosen = process.env.CMAKE_PREFIX_PATH?.split(delimiter) ?? [];
  const prefixes = [...chosen, "/opt/homebrew", "/usr/local", "/usr"];
  return prefixes.find((path) => existsSync(join(path, "include", header))) ?? condaPackage(name);
}

// This header first came with version 3.11, the oldest that the core accepts.
export const jsonPrefix = () => library("nlohmann_json", "nlohmann/detail/abi_macros.hpp");

function compilesCpp20(compiler: string): boolean {
  const input = "#include <ranges>\n#include <span>\nstatic_assert(std::ranges::range<int[1]>);";
  const args = ["-std=c++20", "-fsyntax-only", "-x", "c++", "-"];
  return spawnSync(compiler, args, { input }).status === 0;
}

/** A C++20 compiler for this machine, and the prefixes of the libraries that go with it. */
export async function nativeToolchain(): Promise<{
  compiler: string;
  prefixes: string[];
}> {
  const system = [process.env.CXX || "c++", "g++", "clang++"].find(compilesCpp20);
  if (system) {
    const prefixes = [await library("gmock", "gmock/gmock.h"), await jsonPrefix()];
    return { compiler: system, prefixes };
  }
  // conda-forge's compilers have a C library of their own, which the system's headers would hide.
  const program = process.platform === "darwin" ? "clang++" : "g++";
  const compiler = await condaProgram("cxx-compiler", program);
  return {
    compiler,
    prefixes: [await condaPackage("gmock"), await condaPackage("nlohmann_json")],
  };
}
