import { useEffect, useState } from "preact/hooks";
import { openDropped } from "../dump/open.ts";

/** Takes what is dropped anywhere on the page as the module, or as a dump. */
export function DropTarget() {
  const [isOver, setOver] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const onFiles = (
      type: "dragover" | "dragleave" | "drop",
      handle: (data: DataTransfer) => void,
    ) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          // Neither the browser nor an editor under the pointer may take the file.
          event.preventDefault();
          event.stopPropagation();
          handle(event.dataTransfer);
        },
        { capture: true, signal: listening.signal },
      );
    onFiles("dragover", () => setOver(true));
    onFiles("dragleave", () => setOver(false));
    onFiles("drop", (data) => {
      setOver(false);
      openDropped(data);
    });
    return () => listening.abort();
  }, []);

  return isOver ? <div class="drop-target">Drop a module, or the files of a dump</div> : null;
}
