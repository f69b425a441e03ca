// How far the compiler's download has come.

import { signal } from "@preact/signals";

/** The build puts in the size of the core, which a server that compresses does not tell. */
declare const CORE_BYTES: number;

const STALLED_MILLISECONDS = 10_000;

/** Null unless a worker is starting. */
export const download = signal<{ share: number; isStalled: boolean } | null>(null);

let timer: ReturnType<typeof setTimeout> | undefined;

export function noteDownload(bytes: number | null) {
  clearTimeout(timer);
  const share = Math.min(1, (bytes ?? 0) / CORE_BYTES);
  download.value = bytes === null ? null : { share, isStalled: false };
  if (bytes === null || share === 1) return;
  timer = setTimeout(() => {
    download.value = { share, isStalled: true };
  }, STALLED_MILLISECONDS);
}
