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
  const [label, act] = notice?.action ?? ["Undo", notice?.undo];

  useEffect(() => {
    // An offer stays until the next edit.
    if (!notice || act) return;
    const timer = setTimeout(dismiss, READING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [notice]);

  return (
    <div role="status" aria-label="Notice">
      {notice && (
        <div class="toast">
          <span>{notice.message}</span>
          {act && (
            <button type="button" class="text-button accent" onClick={act}>
              {label}
            </button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
