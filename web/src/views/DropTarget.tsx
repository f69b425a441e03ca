import { useEffect, useState } from "preact/hooks";
import { openModuleFile } from "../state/files.ts";

/** Takes a file dropped anywhere on the page as the module. */
export function DropTarget() {
  const [isOver, setOver] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const onFiles = (type: "dragover" | "dragleave" | "drop", handle: (files: FileList) => void) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          // Neither the browser nor an editor under the pointer may take the file.
          event.preventDefault();
          event.stopPropagation();
          handle(event.dataTransfer.files);
        },
        { capture: true, signal: listening.signal },
      );
    onFiles("dragover", () => setOver(true));
    onFiles("dragleave", () => setOver(false));
    onFiles("drop", ([file]) => {
      setOver(false);
      if (file) openModuleFile(file);
    });
    return () => listening.abort();
  }, []);

  return isOver ? <div class="drop-target">Drop to open as the module</div> : null;
}
