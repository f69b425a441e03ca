// The service worker keeps one whole release. A newer one waits until the user takes it or closes
// every tab; all tabs then move to it together, since the old files are gone.

import { signal } from "@preact/signals";
import { Workbox } from "workbox-window";
import { reloadKeepingWork } from "../work/history.ts";

/** Set while a newer release is waiting. */
export const takeUpdate = signal<(() => void) | null>(null);

export function keepOffline() {
  // Browsers offer service workers only over HTTPS and on localhost.
  if (!("serviceWorker" in navigator)) return;
  const workbox = new Workbox("./sw.js");
  workbox.addEventListener("waiting", () => {
    takeUpdate.value = () => workbox.messageSkipWaiting();
  });
  let isControlled = navigator.serviceWorker.controller !== null;
  workbox.addEventListener("controlling", () => {
    if (isControlled || takeUpdate.value) reloadKeepingWork();
    isControlled = true;
  });
  workbox.register().catch((error) => console.warn("The page will not work offline:", error));
}
