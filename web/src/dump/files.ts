// The files of TVM's DumpIR instrument, which writes `NNN_PassName.py` after each pass.

import type { DumpFile } from "../../../wasm/src/link/workspace.ts";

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

/**
 * FoldConstant compiles each kernel that it runs, and DumpIR writes some sixty files of that before
 * FoldConstant's own. Without them, its step compares the module with the module.
 */
export function withoutFoldedKernels(files: Required<DumpFile>[]): Required<DumpFile>[] {
  let isInsideFolding = false;
  const kept = [...files]
    .sort((a, b) => numberOfDumpFile(b.name) - numberOfDumpFile(a.name))
    .filter(({ name, text }) => {
      if (!text.includes("@R.function")) return !isInsideFolding;
      isInsideFolding = passOfDumpFile(name) === "FoldConstant";
      return true;
    });
  return kept.length > 1 ? kept.reverse() : files;
}

export function dumpTexts(dump: DumpFile[]): string[] {
  const texts: string[] = [];
  for (const { text } of dump) texts.push(text ?? texts.at(-1) ?? "");
  return texts;
}
