import { useEffect, useState } from "preact/hooks";
import { openDropped } from "../dump/open.ts";
import { store } from "../state/store.ts";
import { pasteInRail, pasteModule } from "../work/pasting.ts";

function onPaste(event: ClipboardEvent) {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const takesText = "input, textarea, .cm-content:not([aria-readonly])";
  if ((event.target as Element).closest(takesText) || text.trim() === "") return;
  event.preventDefault();
  if (document.activeElement?.closest(".rail") && !store.isDump.value) pasteInRail(text);
  else pasteModule(text);
}

/** Takes what is dropped or pasted anywhere on the page as the module, or as a dump. */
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
    addEventListener("paste", onPaste, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);

  return isOver ? (
    <div class="drop-target">Drop a module, a script, a notebook, or the files of a dump</div>
  ) : null;
}
