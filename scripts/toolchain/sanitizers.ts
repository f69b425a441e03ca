import { dirname, join } from "node:path";
import { type Environment, outputOf } from "../command.ts";
import { condaPackage } from "./conda.ts";
import { nativeToolchain } from "./cpp.ts";
import { versions } from "./versions.ts";

/** Clang finds the system's C and C++ libraries by itself, but not those of conda-forge's GCC. */
function libraryFlags(compiler: string): string {
  const sysroot = outputOf(compiler, ["-print-sysroot"]);
  if (!sysroot) return "";
  const folder = dirname(outputOf(compiler, ["-print-libgcc-file-name"]) ?? "");
  return `--sysroot=${sysroot} --gcc-install-dir=${folder}`;
}

/** Clang with its sanitizers and libFuzzer, on the libraries of the native build. */
export async function sanitizerToolchain(): Promise<{
  prefixes: string[];
  buildEnv: Environment;
  runEnv: Environment;
}> {
  const major = Number.parseInt(versions["compiler-rt"], 10);
  const bin = join(await condaPackage("compiler-rt", `clang-${major}`, "lld", "llvm-tools"), "bin");
  const { compiler, prefixes } = await nativeToolchain();
  return {
    prefixes,
    buildEnv: { CXX: join(bin, `clang++-${major}`), CXXFLAGS: libraryFlags(compiler) },
    runEnv: {
      ASAN_SYMBOLIZER_PATH: join(bin, "llvm-symbolizer"),
      // Recording a long call stack for each allocation is much of a run's time.
      ASAN_OPTIONS: "handle_abort=1:malloc_context_size=5",
      UBSAN_OPTIONS: "print_stacktrace=1",
    },
  };
}
