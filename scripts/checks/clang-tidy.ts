import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { configureNative, configureWasm } from "../cmake.ts";
import { Failure, outputOf } from "../command.ts";
import { clangTool } from "../toolchain/cpp.ts";
import { emscripten } from "../toolchain/emscripten.ts";
import { cppFiles, projectIncludes } from "./sources.ts";

const lintFolder = "build/lint";
const passedFolder = join(lintFolder, "passed");

interface Unit {
  file: string;
  args: string[];
  /** How the build compiles the file. */
  command: string | undefined;
}

function unitsOf(files: string[], buildFolder: string, compilerFlags: string[]): Unit[] {
  const database: { file: string; command: string }[] = JSON.parse(
    readFileSync(join(buildFolder, "compile_commands.json"), "utf8"),
  );
  const args = ["--quiet", "-p", buildFolder, ...compilerFlags.map((f) => `--extra-arg=${f}`)];
  return files
    .filter((file) => file.endsWith(".cpp"))
    .map((file) => ({
      file,
      args,
      command: database.find((entry) => entry.file === resolve(file))?.command,
    }));
}

async function nativeUnits(): Promise<Unit[]> {
  // A build of its own, since clang-tidy cannot read another compiler's precompiled headers.
  const compiler = await configureNative(lintFolder, "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON");
  // The target leads Clang to that compiler's standard library.
  const target = `--target=${outputOf(compiler, ["-dumpmachine"])}`;
  return unitsOf(cppFiles("core", "tests"), lintFolder, [target]);
}

async function wasmUnits(): Promise<Unit[]> {
  await configureWasm();
  const { folder, env } = await emscripten();
  const sysroot = join(outputOf(join(folder, "em-config"), ["CACHE"], env) ?? "", "sysroot");
  // What em++ adds when it calls Clang.
  const flags = ["--target=wasm32-unknown-emscripten", `--sysroot=${sysroot}`];
  return unitsOf(cppFiles("wasm"), "build/wasm", [...flags, `-isystem${sysroot}/include/compat`]);
}

/** Changes whenever the verdict on a unit could. */
function fingerprint(unit: Unit, toolVersion: string | undefined): string {
  const files = new Set([unit.file]);
  for (const file of files) {
    for (const { path } of projectIncludes(file)) {
      const header = [join(dirname(file), path), path].find(existsSync);
      if (header) files.add(header);
    }
  }
  const texts = [".clang-tidy", ...files].map((file) => readFileSync(file, "utf8"));
  return createHash("sha256")
    .update(JSON.stringify([toolVersion, unit, texts]))
    .digest("hex");
}

/** Lints every C++ file, but for those that have passed before as they are now. */
export async function checkClangTidy(): Promise<void> {
  const clangTidy = await clangTool("clang-tidy");
  const version = outputOf(clangTidy, ["--version"]);
  const units = [...(await nativeUnits()), ...(await wasmUnits())];
  const pending = units
    .map((unit) => ({
      ...unit,
      stamp: join(passedFolder, fingerprint(unit, version)),
    }))
    .filter(({ stamp }) => !existsSync(stamp));
  console.log(`Linting ${pending.length} of ${units.length} files; the rest are unchanged`);
  mkdirSync(passedFolder, { recursive: true });

  const failed: string[] = [];
  const queue = pending.values();
  async function work(): Promise<void> {
    for (const { file, args, stamp } of queue) {
      await promisify(execFile)(clangTidy, [...args, file], {
        maxBuffer: Infinity,
      }).then(
        () => writeFileSync(stamp, ""),
        (error) => {
          console.error(error.stdout || error.message);
          failed.push(file);
        },
      );
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failed.length > 0) throw new Failure(`clang-tidy objects to ${failed.join(", ")}`);
}
