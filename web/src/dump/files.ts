// The files of TVM's DumpIR instrument, which writes `NNN_PassName.py` after each pass.

import type { DumpFile } from "../../../wasm/src/link/workspace.ts";
import type { Outline } from "../../../wasm/src/types.ts";

const NAME = /^(\d{3,})_(.+)\.py$/;

export const isDumpFileName = (name: string) => NAME.test(name);

const numberOfDumpFile = (name: string) => Number(NAME.exec(name)?.[1]);

export const passOfDumpFile = (name: string) => NAME.exec(name)?.[2] ?? name;

/** DumpIR counts from 000 in every run, and leaves an earlier run's files in the folder. */
export const areOfSeveralDumps = (files: Pick<DumpFile, "name">[]) =>
  new Set(files.map(({ name }) => numberOfDumpFile(name))).size < files.length;

/** In the order of their numbers. Most passes change nothing, so their texts are not stored. */
export function toDump(files: Required<DumpFile>[]): DumpFile[] {
  return [...files]
    .sort((a, b) => numberOfDumpFile(a.name) - numberOfDumpFile(b.name))
    .map(({ name, text }, index, all) =>
      text === all[index - 1]?.text ? { name } : { name, text },
    );
}

export type DumpedModule = "has Relax" | "only PrimFuncs" | "empty";

export function describeDumped({ functions }: Outline): DumpedModule {
  if (functions.length === 0) return "empty";
  return functions.every(({ isPrimFunc }) => isPrimFunc) ? "only PrimFuncs" : "has Relax";
}

/**
 * Some passes run others on modules of their own, and DumpIR writes those files before the pass's:
 * some sixty for each kernel that FoldConstant compiles, and an empty module for ComputePrimValue.
 * Without them, the step compares the module with the module.
 */
export function withoutInnerModules(files: Required<DumpFile>[], modules: DumpedModule[]) {
  // A build's kernels go on alone, but once they do, no Relax function comes back.
  const numbers = files.map(({ name }) => numberOfDumpFile(name));
  const lastWhole = numbers.reduce(
    (last, own, at) => (modules[at] === "has Relax" ? Math.max(last, own) : last),
    -1,
  );
  // It then lowers the host's functions and the device's apart, and one of the two may have none.
  const kept = files.filter(({ name }, at) =>
    numberOfDumpFile(name) < lastWhole ? modules[at] === "has Relax" : modules[at] !== "empty",
  );
  return kept.length > 1 ? kept : files;
}

export function dumpTexts(dump: DumpFile[]): string[] {
  const texts: string[] = [];
  for (const { text } of dump) texts.push(text ?? texts.at(-1) ?? "");
  return texts;
}
