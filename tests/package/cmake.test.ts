// The native build, installed and found by another project.

import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { root } from "../../scripts/command.ts";
import { lowered, project, read, run, write } from "./project.ts";

const { CMAKE = "cmake", NINJA = "ninja", CXX = "c++" } = process.env;
const prefix = join(project, "prefix");
const lists = read("CMakeLists.txt");

const configure = (folder: string, ...options: string[]) =>
  run(CMAKE, ["-B", folder, "-G", "Ninja", `-DCMAKE_MAKE_PROGRAM=${NINJA}`, ...options]);

beforeAll(async () => {
  await run(CMAKE, ["--install", join(root, "build/native"), "--prefix", "elsewhere"]);
  renameSync(join(project, "elsewhere"), prefix);
});

test("the manual's program links the installed core, and prints what the command does", async () => {
  write("CMakeLists.txt", lists);
  await configure("found", `-DCMAKE_PREFIX_PATH=${prefix}`);
  await run(CMAKE, ["--build", "found"]);
  const printed = await run("sh", ["-c", "found/example < model.py"]);
  expect(printed).toContain(lowered);
  const fromCommand = await run("prefix/bin/relax-opt", ["model.py", "--passes", "LegalizeOps()"]);
  expect(printed.trimEnd()).toBe(fromCommand.trimEnd());
});

test("the blocks of Writing a pass make a program that doubles by multiplying", async () => {
  const page = readFileSync(join(root, "docs/writing-a-pass.md"), "utf8");
  const blocks = [...page.matchAll(/^```cpp\n(.*?)^```$/gms)].map(([, code]) => code);
  write("double.cpp", blocks.join("\n"));
  write("CMakeLists.txt", lists.replace("example.cpp", "double.cpp"));
  await configure("double", `-DCMAKE_PREFIX_PATH=${prefix}`);
  await run(CMAKE, ["--build", "double"]);
  const doubled = (dtype: string) => {
    write("sum.py", read("model.py").replace("nn.relu(x)", "add(x, x)").replace("float32", dtype));
    return run("sh", ["-c", "double/example < sum.py"]);
  };
  expect(await doubled("float32")).toContain('R.multiply(x, R.const(2.0, "float32"))');
  expect(await doubled("int32")).toContain('R.multiply(x, R.const(2, "int32"))');
  expect(await doubled("bool")).toContain("R.add(x, x)");
});

test("a later release is not taken for this one", async () => {
  write("CMakeLists.txt", lists.replace("playground 0.1", "playground 99"));
  const configured = configure("later", `-DCMAKE_PREFIX_PATH=${prefix}`);
  await expect(configured).rejects.toThrow(/requested version "99"/);
});

test("the headers need only each other and the standard library", async () => {
  expect(readdirSync(join(prefix, "include"))).toEqual(["relax_playground"]);
  const folder = join(prefix, "include/relax_playground");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const headers = files.filter((file) => file.endsWith(".h"));
  write("all.cpp", headers.map((header) => `#include "${header}"\n`).join(""));
  const included = await run(CXX, ["-std=c++20", "-M", `-I${folder}`, "all.cpp"]);
  expect(included).toContain("core/passes/pipeline/user_passes.h");
  expect(included).not.toContain("nlohmann");
});

test.for(["relax_core", "relax::core"])("add_subdirectory gives %s", async (target) => {
  const added = lists.replace(/find_package.*/, `add_subdirectory("${root}" relax)`);
  write("CMakeLists.txt", added.replace("relax::core", target));
  const cache = readFileSync(join(root, "build/native/CMakeCache.txt"), "utf8");
  const libraries = /^CMAKE_PREFIX_PATH:\w+=(.*)/m.exec(cache);
  await configure("added", `-DCMAKE_PREFIX_PATH=${libraries?.[1]}`);
  // Only the example is compiled, since linking it would compile the core again.
  await run(NINJA, ["-C", "added", "CMakeFiles/example.dir/example.cpp.o"]);
  const commands = await run(NINJA, ["-C", "added", "-t", "commands", "example"]);
  expect(commands).toMatch(/-o example .*relax\/core\/librelax_core\.a/);
});
