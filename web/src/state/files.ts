// Text in from files, and out to files and the clipboard.

import {
  FormatError,
  MAX_INPUT_BYTES,
  readWorkspaceFile,
} from "../../../wasm/src/link/workspace.ts";
import { readSingleFile } from "../offline/single-file.ts";
import { openWorkspace } from "../work/history.ts";
import { scriptOfNotebook } from "../work/notebook.ts";
import { takeModule } from "../work/pasting.ts";
import { tell } from "./store.ts";

const megabytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MB`;

export async function openModuleFile(file: File) {
  if (file.size > MAX_INPUT_BYTES) {
    return tell(
      `${file.name} is ${megabytes(file.size)}; the limit is ${megabytes(MAX_INPUT_BYTES)}.`,
    );
  }
  try {
    const text = await file.text();
    const message = `Opened ${file.name}.`;
    // Of modules, only a notebook starts with a brace.
    const isNotebook = file.name.endsWith(".ipynb") || scriptOfNotebook(text) !== undefined;
    const saved =
      text.startsWith("{") && !isNotebook ? readWorkspaceFile(text) : readSingleFile(text);
    if (saved) openWorkspace(saved, message, file.name);
    else takeModule(text, message);
  } catch (error) {
    const reason = error instanceof FormatError ? error.message : "Choose one text file.";
    tell(`${file.name} could not be read. ${reason}`);
  }
}

export function download(fileName: string, text: string, type = "text/x-python") {
  const link = document.createElement("a");
  link.download = fileName;
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.click();
  URL.revokeObjectURL(link.href);
}
