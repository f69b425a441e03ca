// Opens what was dropped or chosen: one file as the module, or several as a dump.

import { MAX_INPUT_BYTES, release } from "../../../wasm/src/link/workspace.ts";
import { openModuleFile } from "../state/files.ts";
import { store, tell } from "../state/store.ts";
import { askUntilAnswered } from "../state/worker.ts";
import { openWorkspace } from "../work/history.ts";
import { leaveDump } from "../work/pasting.ts";
import {
  areOfSeveralDumps,
  dumpTexts,
  isDumpFileName,
  toDump,
  withoutInnerModules,
} from "./files.ts";

const UNREADABLE = "The files could not be read. Choose them with Open file.";

export async function openFiles(files: File[]) {
  const dumped = files.filter(({ name }) => isDumpFileName(name));
  const [only] = files.length === 1 ? files : dumped.length === 1 ? dumped : [];
  if (only) return openModuleFile(only);
  if (dumped.length === 0) {
    return tell("Choose one module, or the files that DumpIR wrote, such as 000_LegalizeOps.py.");
  }
  if (areOfSeveralDumps(dumped)) {
    return tell("These are several dumps, since their numbers repeat. Choose the files of one.");
  }
  if (dumped.reduce((total, { size }) => total + size, 0) > MAX_INPUT_BYTES) {
    return tell(`These files are over the limit of ${MAX_INPUT_BYTES >> 20} MB. Choose fewer.`);
  }
  const reading = dumped.map(async (file) => ({
    name: file.name,
    text: (await file.text()).replace(/\r\n?/g, "\n"),
  }));
  const read = await Promise.all(reading).catch(() => null);
  if (!read) return tell(UNREADABLE);

  const texts = read.map(({ text }) => text);
  const modules = await askUntilAnswered((core) => core.describeDumped(texts));
  const dump = toDump(modules.kind === "done" ? withoutInnerModules(read, modules.value) : read);
  const others = files.length - dumped.length;
  const leftOut = [
    ...(others > 0 ? [`${others} with other names`] : []),
    ...(dump.length < read.length
      ? [`${read.length - dump.length} in which a pass works on a module of its own`]
      : []),
  ].join(" and ");
  openWorkspace(
    { module: dump[0]?.text ?? "", passes: "", dump, view: {}, release },
    `Opened a dump of ${dump.length} files${leftOut && `, and left out ${leftOut}`}.`,
    "Dump",
  );
}

/** A folder gives the files that are directly in it. */
export async function openDropped({ items }: DataTransfer) {
  // The items can be read only until the event's handler first waits.
  const dropped = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory
      ? filesIn(entry as FileSystemDirectoryEntry)
      : (item.getAsFile() ?? []);
  });
  const files = await Promise.all(dropped).catch(() => null);
  return files ? openFiles(files.flat()) : tell(UNREADABLE);
}

async function filesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // Chromium gives at most a hundred entries a call.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((give, fail) =>
      reader.readEntries(give, fail),
    );
    if (batch.length === 0) break;
    entries.push(...batch);
  }
  const files = entries.filter(({ isFile }) => isFile) as FileSystemFileEntry[];
  return Promise.all(
    files.map((entry) => new Promise<File>((give, fail) => entry.file(give, fail))),
  );
}

export function makeInput(file: number) {
  const { dump = [], module: first } = store.input.value;
  leaveDump(
    file === 0 ? first : (dumpTexts(dump)[file] ?? ""),
    `${dump[file]?.name} is the input.`,
  );
}
