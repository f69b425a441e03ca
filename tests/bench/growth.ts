// Times every pass on a module and on one of ten times its size. The time of a linear pass grows
// tenfold too, and that of a quadratic one a hundredfold.

import { setFlagsFromString } from "node:v8";
import { choose, Failure } from "../../scripts/command.ts";
import type { Core } from "../../wasm/src/index.ts";
import { DIRECTIONS, type Direction } from "./growth-modules.ts";
import { type Workload, workloads } from "./growth-workloads.ts";

const GROWTH = 10;
const LAYERS = 300;
/** Caches and hash tables take a linear pass somewhat past 10. */
const QUADRATIC_RATIO = 30;
/** Past this, no disturbance explains it. */
const CERTAIN_RATIO = 50;
/** The clock cannot tell less than this from nothing. */
const LEAST_MILLISECONDS = 0.5;
const MOST_TRIES = 3;

/** Reading a module does all of its work. */
const NEVER_CHANGES = ["Normalize", "PrintIR"];

interface Timing {
  name: string;
  milliseconds: number;
  hasWorked: boolean;
  /** Of what was printed. */
  length?: number;
}

/** The core reads this clock. The process's own time does not depend on what else is running. */
function useProcessorTime(): void {
  performance.now = () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  };
  // Optimise each function when it is first called, and not later, on a thread that would count.
  setFlagsFromString("--no-liftoff");
}

/** Of reading, of each step, and of printing the result. */
function timeOnce(core: Core, workload: Workload, direction: Direction, count: number): Timing[] {
  const module = workload.module(direction, count);
  const passes = workload.passes(direction, count);
  const start = performance.now();
  const run = core.run(module, passes);
  const end = performance.now();
  try {
    const error = [run, ...run.steps]
      .flatMap(({ diagnostics }) => diagnostics)
      .find(({ severity }) => severity === "error");
    if (error) throw new Failure(`${count} layers as ${direction}: ${error.message}`);
    const stepping = run.steps.reduce((sum, step) => sum + step.milliseconds, 0);
    const { length } = run.print().text;
    return [
      { name: "(reading)", milliseconds: end - start - stepping, hasWorked: true },
      ...run.steps.map(({ name, milliseconds, status }) => ({
        name,
        milliseconds,
        hasWorked: status === "changed" || NEVER_CHANGES.includes(name),
      })),
      { name: "(printing)", milliseconds: performance.now() - end, hasWorked: true, length },
    ];
  } finally {
    run.dispose();
  }
}

const faster = (first: Timing[], second: Timing[]) =>
  first.map((timing, i) => ({
    ...timing,
    milliseconds: Math.min(timing.milliseconds, second[i]?.milliseconds ?? Infinity),
  }));

/** Where TVM's own text is quadratic, the time of printing counts for a tenfold text. */
function ratioOf(large: Timing, small: Timing | undefined, workload: Workload): number {
  const textGrowth = (large.length ?? 0) / (small?.length ?? 1);
  const excess = workload.hasQuadraticText ? Math.max(1, textGrowth / GROWTH) : 1;
  return large.milliseconds / Math.max(small?.milliseconds ?? 0, LEAST_MILLISECONDS) / excess;
}

/** The large module's timings. One that looks quadratic is tried again, in case it was disturbed. */
function measureGrowth(core: Core, workload: Workload, direction: Direction, layers: number) {
  const time = (count: number) => timeOnce(core, workload, direction, count);
  const small = faster(time(layers), time(layers));
  let large = time(layers * GROWTH);
  for (let tries = 1; ; tries++) {
    const grown = large.map((timing, i) => ({
      ...timing,
      ratio: ratioOf(timing, small[i], workload),
    }));
    const isInDoubt = grown.some(({ ratio }) => ratio > QUADRATIC_RATIO && ratio < CERTAIN_RATIO);
    if (!isInDoubt || tries === MOST_TRIES) return grown;
    large = faster(large, time(layers * GROWTH));
  }
}

function printRow(name: string, cells: string[], note = ""): void {
  console.log(`${name.padEnd(52)}${cells.map((c) => c.padStart(16)).join("")}  ${note}`.trimEnd());
}

/**
 * Runs the named workloads, or all of them, on the WebAssembly build. A quadratic part that is cheap
 * shows only at the large sizes.
 */
export async function benchGrowth(names: string[], isLarge: boolean): Promise<void> {
  const layers = isLarge ? LAYERS * GROWTH : LAYERS;
  useProcessorTime();
  const { loadCore } = await import("../../wasm/src/index.ts");
  const core = await loadCore();
  console.log(
    `\nProcessor milliseconds for ${layers * GROWTH} layers, and their ratio to ${layers} layers'.`,
  );

  const faults: string[] = [];
  const measured = new Set<string>();
  const all = Object.keys(workloads).filter(
    (title) => !(isLarge && workloads[title]?.hasQuadraticText),
  );
  for (const title of names.length > 0 ? names : all) {
    const workload = choose(workloads, title);
    printRow(`\n${title}`.padEnd(53), [...DIRECTIONS]);
    const columns = DIRECTIONS.map((direction) => measureGrowth(core, workload, direction, layers));
    for (const [i, { name }] of (columns[0] ?? []).entries()) {
      const row = columns.flatMap((column) => column[i] ?? []);
      const isQuadratic = row.some(({ ratio }) => ratio > QUADRATIC_RATIO);
      const hasWorked = row.every((timing) => timing.hasWorked);
      printRow(
        `  ${name}`,
        row.map(
          ({ milliseconds, ratio }) =>
            `${milliseconds.toFixed(0)} ${ratio.toFixed(1).padStart(5)}x`,
        ),
        isQuadratic ? "QUADRATIC" : hasWorked ? "" : "idle",
      );
      if (isQuadratic) faults.push(`${name} is quadratic on "${title}"`);
      if (hasWorked) measured.add(name);
    }
  }
  // A named pipeline's steps are its passes.
  measured.add("get_pipeline");
  for (const { name } of names.length > 0 || isLarge ? [] : core.passes) {
    if (!measured.has(name)) faults.push(`no workload gives ${name} work in every direction`);
  }
  if (faults.length > 0) throw new Failure(faults.join("\n"));
}
