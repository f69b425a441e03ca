import { spawnSync } from "node:child_process";

export const sharedModels = "../shared/bench";

// To a descriptor of its own, since the command closes the standard ones as it ends.
const writePeak = `import { writeSync } from "node:fs";
process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

/** An option of Node's, with which `measure` learns the process's largest resident size. */
export const reportPeakMemory = `--import=data:text/javascript,${encodeURIComponent(writePeak)}`;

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
  const { status, signal, error, stdout, stderr, output } = spawnSync(
    program,
    [...args, "--time"],
    {
      encoding: "utf8",
      maxBuffer: Infinity,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    },
  );
  if (error) return { outcome: "crashed", reason: error.message };
  const found = /^parse=(\S+) passes=(\S+) print=(\S+) total=(\S+)$/m.exec(stderr);
  if (status === 0 && found) {
    const [parse = NaN, passes = NaN, print = NaN, total = NaN] = found.slice(1).map(Number);
    return {
      outcome: "timed",
      times: { parse, passes, print, total },
      peakMegabytes: Number(output[3] || NaN) / 1024,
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

export const ROUNDS = 5;
export const OUR_RUNS_IN_A_ROUND = 3;

/** The first that failed, or else the one with the median total. */
function medianOf(runs: Measurement[]): Measurement | undefined {
  const timed = runs.filter((run) => run.outcome === "timed");
  return (
    runs.find((run) => run.outcome !== "timed") ??
    timed.sort((a, b) => a.times.total - b.times.total)[timed.length >> 1]
  );
}

/** In fresh processes, and in turn, so that a slow spell of the machine falls on both alike. */
export function measureInTurn(ours: Command, peer?: Command) {
  const [ourRuns, peerRuns]: [Measurement[], Measurement[]] = [[], []];
  const hasFailed = (runs: Measurement[]) => runs.some(({ outcome }) => outcome !== "timed");
  for (let round = 0; round < ROUNDS; round++) {
    for (let run = 0; run < OUR_RUNS_IN_A_ROUND; run++) ourRuns.push(measureOnce(ours));
    if (hasFailed(ourRuns)) break;
    if (peer && !hasFailed(peerRuns)) peerRuns.push(measureOnce(peer));
  }
  return { ours: medianOf(ourRuns) as Measurement, peer: medianOf(peerRuns) };
}
