import { spawnSync } from "node:child_process";
import { Failure } from "../../scripts/command.ts";
import type { Command } from "./measure.ts";

const size = 256;
const matrix = `R.Tensor((${size}, ${size}), "float32")`;
const input = `@R.function
def main(a: ${matrix}, b: ${matrix}):
    return R.matmul(a, b)
`;

function millisecondsToRun([program, ...args]: Command): number {
  const { status, stderr } = spawnSync(program, [...args, "--run", "--time"], {
    encoding: "utf8",
    input,
  });
  const found = /^run=(\d+)$/m.exec(stderr);
  if (status !== 0 || !found) throw new Failure(`the matmul did not run: ${stderr}`);
  return Number(found[1]);
}

/** Times the interpreter, by the median of several fresh processes. */
export function benchMatmul(relaxOpt: Command, runs: number): void {
  const times = Array.from({ length: runs }, () => millisecondsToRun(relaxOpt));
  const median = times.sort((a, b) => a - b)[runs >> 1] as number;
  const millions = (size ** 3 / median / 1000).toFixed(0);
  console.log(
    `\n--run of a ${size}x${size} float32 matmul: ${median} ms, ` +
      `${millions} million multiply-adds a second`,
  );
}
