import { X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { store } from "../state/store.ts";
import { IconButton } from "./IconButton.tsx";

const READING_MILLISECONDS = 8000;

function dismiss() {
  store.notice.value = null;
}

export function NoticeToast() {
  const notice = store.notice.value;

  useEffect(() => {
    // An offer to undo stays until the next edit.
    if (!notice || notice.undo) return;
    const timer = setTimeout(dismiss, READING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [notice]);

  return (
    <div role="status" aria-label="Notice">
      {notice && (
        <div class="toast">
          <span>{notice.message}</span>
          {notice.undo && (
            <button type="button" class="text-button accent" onClick={notice.undo}>
              Undo
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
