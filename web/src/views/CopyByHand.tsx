import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { uncopied } from "../share/clipboard.ts";

/** Shows, selected, the text that the clipboard did not take. */
export function CopyByHand() {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const shown = uncopied.value;
  useLayoutEffect(() => {
    dialog.current?.showModal();
    const field = dialog.current?.querySelector("textarea");
    // Backwards, so that its start is in view.
    field?.setSelectionRange(0, field.value.length, "backward");
  }, [shown]);
  if (!shown) return null;
  return (
    <dialog
      class="copy-by-hand"
      aria-labelledby={heading}
      ref={dialog}
      onClose={() => {
        uncopied.value = null;
      }}
    >
      <h2 id={heading}>{`Copy ${shown.description}`}</h2>
      <p>The browser does not let this page use the clipboard. The text is selected for you.</p>
      <textarea readOnly aria-label="Text to copy" spellcheck={false} value={shown.text} />
      <button type="button" class="text-button accent" onClick={() => dialog.current?.close()}>
        Done
      </button>
    </dialog>
  );
}
