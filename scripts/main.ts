import { bench } from "../tests/bench/bench.ts";
import { fuzz } from "../tests/fuzz/fuzz.ts";
import { compare } from "../tests/random/compare.ts";
import { checkPython } from "../tests/tvm/check-python.ts";
import { choose, Failure, root } from "./command.ts";
import { build } from "./tasks/build.ts";
import { start } from "./tasks/start.ts";
import { test } from "./tasks/test.ts";

const tasks: Record<string, (args: string[]) => Promise<void>> = {
  start,
  build,
  test,
  bench,
  compare,
  fuzz,
  "check-python": checkPython,
};

export async function main([name = "", ...args]: string[]): Promise<void> {
  process.chdir(root);
  try {
    await choose(tasks, name)(args);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
