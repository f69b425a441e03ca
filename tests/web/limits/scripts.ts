// The Python around a module.

import { exactly, type Limit, small, stacked, times, wrapped } from "./inputs.ts";

/** Functions that each call the one before, inside `brackets` brackets. */
const calling = (count: number, brackets: number) =>
  `${small}def f0(m):\n return m
${times(count - 1, (i) => `def f${i + 1}(m):\n return ${wrapped(brackets, "[", `f${i}(m)`, "]")}`)}
f${count - 1}(main)`;

export const scripts: Record<string, Limit> = {
  "a script's statements": {
    input: (count) => ({ module: small + "pass\n".repeat(count - 1) }),
    ...exactly(1_000_000),
    refusal: "limit of 1000000 Python statements",
  },
  "the statements of a script's loops": {
    input: (n) => ({
      module: small + stacked(n, (_, inside) => `for i in [0, 1]:\n${inside}`, "pass"),
    }),
    ...exactly(17),
    refusal: "limit of 1000000 Python statements",
  },
  "a script's blocks": {
    input: (n) => ({ module: stacked(n, (_, inside) => `if True:\n${inside}`, small) }),
    ...exactly(32),
    refusal: "limit of 32 levels",
  },
  "a script's calls": {
    input: (n) => ({ module: calling(n, 6) }),
    ...exactly(32),
    refusal: "limit of 32 levels",
  },
  "the brackets of a script's calls": {
    input: (n) => ({ module: calling(3, n) }),
    ...exactly(126),
    refusal: "limit of 256 levels",
  },
};
