import { download } from "../../state/download.ts";
import { store } from "../../state/store.ts";
import { runAgain } from "../../state/worker.ts";

/** A worker that replaces another finds the compiler in the cache, and is not worth a word. */
export function Download() {
  const now = download.value;
  if (!now || (store.result.value && !now.isStalled)) return null;
  const percent = Math.floor(100 * now.share);
  return (
    <div class="download">
      <p role={now.isStalled ? "alert" : "status"}>
        {now.isStalled ? `The download has stalled at ${percent}%.` : "Loading the compiler…"}
      </p>
      <progress aria-label="Download of the compiler" max={100} value={percent} />
      {now.isStalled && (
        <button type="button" class="text-button accent" onClick={runAgain}>
          Try again
        </button>
      )}
    </div>
  );
}
