import { spawnSync } from "node:child_process";

export const sharedModels = "../shared/bench";

/** An option of Node's, with which it prints its largest resident size, in kilobytes, as it ends. */
export const reportPeakMemory =
  '--import=data:text/javascript,process.on("exit",()=>console.error("peak="+process.resourceUsage().maxRSS))';

/** Milliseconds, as `--time` prints them. */
export interface Times {
  parse: number;
  passes: number;
  print: number;
  total: number;
}

export type Measurement =
  | { outcome: "timed"; times: Times; peakMegabytes: number; text: string }
  | { outcome: "refused" | "crashed"; reason: string };

export type Command = [program: string, ...args: string[]];

function measureOnce([program, ...args]: Command): Measurement {
  const { status, signal, error, stdout, stderr } = spawnSync(program, [...args, "--time"], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (error) return { outcome: "crashed", reason: error.message };
  const found = /^parse=(\S+) passes=(\S+) print=(\S+) total=(\S+)$/m.exec(stderr);
  if (status === 0 && found) {
    const [parse = NaN, passes = NaN, print = NaN, total = NaN] = found.slice(1).map(Number);
    return {
      outcome: "timed",
      times: { parse, passes, print, total },
      peakMegabytes: Number(/^peak=(\d+)$/m.exec(stderr)?.[1]) / 1024,
      text: stdout.trim(),
    };
  }
  const reason = /^(?:.+:\d+:\d+: )?error: (.*)/m.exec(stderr)?.[1];
  if (status === 1 && reason) return { outcome: "refused", reason };
  return {
    outcome: "crashed",
    reason: `no times, and ended with ${signal ?? status}`,
  };
}

/** Runs a command in several fresh processes, and gives the run with the median total. */
export function measure(command: Command, runs: number): Measurement {
  const timed = [];
  while (timed.length < runs) {
    const measurement = measureOnce(command);
    if (measurement.outcome !== "timed") return measurement;
    timed.push(measurement);
  }
  return timed.sort((a, b) => a.times.total - b.times.total)[runs >> 1] as Measurement;
}
