// The choices that the build makes on machines other than this one.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { root } from "../../../scripts/command.ts";
import { fromPath, hasCondaPackage } from "../../../scripts/toolchain/emscripten.ts";
import { versions } from "../../../scripts/toolchain/versions.ts";
import { compiledLicences } from "../../../web/licence-plugins.ts";

function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "relax-set-up-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

test.each([
  [versions.emscripten, 123, true],
  [versions.emscripten, 117, false],
  ["3.1.69", 123, false],
  ["5.0.0", 125, false],
  ["6.0.1", 129, false],
])("emcc %s with Binaryen %i on PATH is taken: %s", (version, binaryen, isTaken) => {
  const folder = folderWith({
    emcc: `#!/bin/sh\necho ${version}`,
    "em-config": '#!/bin/sh\ndirname "$0"',
    "bin/wasm-opt": `#!/bin/sh\necho "wasm-opt version ${binaryen} (version_${binaryen})"`,
  });
  vi.stubEnv("PATH", `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(fromPath()?.folder).toBe(isTaken ? folder : undefined);
});

test("Arm Linux takes Emscripten from emsdk, even with conda", () => {
  expect(hasCondaPackage("linux", "arm64")).toBe(false);
  expect(hasCondaPackage("linux", "x64")).toBe(true);
});

test("the packages install for a user who has set allow-scripts", () => {
  const name = { name: "checkout", version: "1.0.0" };
  const folder = folderWith({
    "package.json": JSON.stringify({ ...name, scripts: { build: "node scripts/run.mjs" } }),
    "package-lock.json": JSON.stringify({ ...name, lockfileVersion: 3, packages: { "": name } }),
    "node_modules/.keep": "",
    "user.npmrc": "allow-scripts=esbuild\n",
  });
  cpSync(join(root, "scripts/run.mjs"), join(folder, "scripts/run.mjs"));
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^npm_/i.test(key)),
  );
  // It goes on to fail for lack of the tasks, after the step that is tested.
  spawnSync("npm", ["run", "build", "--userconfig=user.npmrc"], { cwd: folder, env });
  expect(existsSync(join(folder, "node_modules/.installed-lock.json"))).toBe(true);
});

test("the licences name what is compiled into the WebAssembly", async () => {
  const all = (await compiledLicences()).join();
  for (const holder of ["Apache License", "Niels Lohmann", "Emscripten authors", "musl", "LLVM"])
    expect(all).toContain(holder);
});
