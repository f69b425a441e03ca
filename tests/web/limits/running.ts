// Running kernels and functions.

import { exactly, inClass, type Limit, main, SCALAR, withKernel } from "./inputs.ts";

/** A loop that takes 50 steps each time round, and divides by zero in its first. */
const endless = (steps: number) =>
  withKernel(`for i in range(T.int64(${Math.round(steps / 50)})):\n b[0] = b[0] // a[1]`);

const countdown = (from: number) =>
  inClass(
    `@R.function(private=True)
def count(n: ${SCALAR}) -> ${SCALAR}:
 if R.equal(n, R.const(0)):
  y = n
 else:
  y = Module.count(R.subtract(n, R.const(1)))
 return y`,
    main(`return Module.count(R.const(${from}))`, ""),
  );

export const running: Record<string, Limit> = {
  "FoldConstant's steps": {
    input: (steps) => ({ module: endless(steps), passes: "FoldConstant" }),
    under: 1.99e9,
    over: 2.01e9,
    refusal: "more steps than are left",
    stop: "divides by zero",
    severity: "note",
  },
  "FoldConstant's memory": {
    input: (mebibytes) => ({
      module: withKernel("b[0] = a[0] // a[1]", (mebibytes * 2 ** 20) / 8),
      passes: "FoldConstant",
    }),
    under: 255,
    over: 256,
    refusal: "more than the 256 MiB",
    stop: "divides by zero",
    severity: "note",
  },
  "the steps of --run": {
    input: (steps) => ({ module: endless(steps), flags: ["--run"] }),
    under: 1.99e10,
    over: 2.01e10,
    refusal: "more steps than are left",
    stop: "divides by zero",
  },
  "the memory of --run": {
    input: (mebibytes) => ({
      module: withKernel("b[0] = a[0] // a[1]", Math.floor((mebibytes * 2 ** 20) / 12)),
      flags: ["--run"],
    }),
    under: 1023,
    over: 1025,
    refusal: "MiB of memory",
    stop: "divides by zero",
  },
  "open calls and branches": {
    input: (calls) => ({ module: countdown(calls), flags: ["--run"] }),
    ...exactly(4998),
    refusal: "limit of 10000",
  },
};
