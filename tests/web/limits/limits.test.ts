// Each limit from both sides, natively and on WebAssembly.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import type { Input, Limit } from "./inputs.ts";
import { nestings } from "./nesting.ts";
import { pipelines } from "./pipelines.ts";
import { running } from "./running.ts";
import { scripts } from "./scripts.ts";
import { sizes } from "./sizes.ts";

const limits: Record<string, Limit> = {
  ...Object.fromEntries(Object.entries(nestings).map(([kind, each]) => [`nested ${kind}`, each])),
  ...sizes,
  ...scripts,
  ...pipelines,
  ...running,
};

const built = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "relax-limits-"));
afterAll(() => rmSync(cwd, { recursive: true }));

/** In kilobytes. Browsers give a worker about 500. */
const STACK_SIZE = 450;

/** Not spawnSync, since Vitest gives up on a file that blocks it for a minute. */
async function outcomeIn(program: string, args: string[]) {
  const child = spawn(program, args, { cwd });
  const [[status], stdout, messages] = await Promise.all([
    once(child, "close"),
    buffer(child.stdout),
    text(child.stderr),
  ]);
  return { status, messages, printed: createHash("sha256").update(stdout).digest("hex") };
}

/** What both builds give, which must be the same. */
async function outcomeOf({ module, passes = "", flags = [] }: Input) {
  writeFileSync(join(cwd, "module"), module);
  writeFileSync(join(cwd, "passes"), passes);
  const args = ["module", "--passes-file", "passes", ...flags];
  const [native, webAssembly] = await Promise.all([
    outcomeIn(built("build/native/relax-opt"), args),
    outcomeIn(process.execPath, [
      `--stack-size=${STACK_SIZE}`,
      built("dist/relax-opt.mjs"),
      ...args,
    ]),
  ]);
  expect(webAssembly).toEqual(native);
  return native;
}

describe.for(Object.entries(limits))("%s", ([, limit]) => {
  const { input, under, over, refusal, stop, severity = "error" } = limit;

  test(`takes ${under}`, async () => {
    const { status, messages } = await outcomeOf(input(under));
    expect(messages).not.toContain(refusal);
    if (stop) expect(messages).toContain(stop);
    expect(status, messages).toBe(stop && severity === "error" ? 1 : 0);
  });

  test(`refuses ${over}`, async () => {
    const { status, messages } = await outcomeOf(input(over));
    expect(messages).toMatch(
      new RegExp(`^(module|passes):\\d+:\\d+: ${severity}: .*${refusal}`, "m"),
    );
    expect(status).toBe(severity === "error" ? 1 : 0);
  });
});
