// Text in from files, and out to files and the clipboard.

import { editWithUndo, store } from "./store.ts";

const megabytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MB`;

function tell(message: string) {
  store.notice.value = { message };
}

export async function openModuleFile(file: File) {
  const limit = store.catalogue.value?.maxInputBytes;
  if (limit === undefined) return tell(`The compiler has not loaded yet. Open ${file.name} again.`);
  if (file.size > limit) {
    return tell(`${file.name} is ${megabytes(file.size)}; the limit is ${megabytes(limit)}.`);
  }
  try {
    editWithUndo({ module: await file.text() }, `Opened ${file.name}.`);
  } catch {
    tell(`${file.name} could not be read. Choose one text file.`);
  }
}

export function download(fileName: string, text: string) {
  const link = document.createElement("a");
  link.download = fileName;
  link.href = URL.createObjectURL(new Blob([text], { type: "text/x-python" }));
  link.click();
  URL.revokeObjectURL(link.href);
}

export async function copy(description: string, text: string) {
  try {
    await navigator.clipboard.writeText(text);
    tell(`Copied ${description}.`);
  } catch {
    tell("The browser did not allow copying. Select the text, or download it.");
  }
}
