// The Python around a module. Memory counts as steps and differs between the builds, so the sizes
// for that limit leave room.

import { exactly, type Limit, small, times, wrapped } from "./inputs.ts";

/** Functions that each call the one before, inside `brackets` brackets. */
const calling = (count: number, brackets: number) =>
  `${small}def f0(m):\n return m
${times(count - 1, (i) => `def f${i + 1}(m):\n return ${wrapped(brackets, "[", `f${i}(m)`, "]")}`)}
f${count - 1}(main)`;

export const scripts: Record<string, Limit> = {
  "the turns of a script's loop": {
    input: (n) => ({ module: `${small}total = 0\nfor i in range(${n}):\n total += i\n` }),
    under: 200_000,
    over: 5_000_000,
    refusal: "limit of 5000000 steps",
  },
  "a script's calls": {
    input: (n) => ({ module: calling(n, 0) }),
    ...exactly(200),
    refusal: "200",
  },
  "the brackets around a script's calls": {
    input: (n) => ({ module: calling(n, 100) }),
    under: 5,
    over: 100,
    refusal: "stack",
  },
};
