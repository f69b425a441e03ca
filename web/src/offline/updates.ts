// The service worker keeps one whole release. A newer one waits until the user takes it or closes
// every tab; all tabs then move to it together, since the old files are gone.

import { signal } from "@preact/signals";
import { reloadKeepingWork } from "../work/history.ts";

/** Set while a newer release is waiting. */
export const takeUpdate = signal<(() => void) | null>(null);

/** Stores nothing before `start`, so that the first load has the connection to itself. */
export function keepOffline(start: Promise<void>) {
  // Browsers offer service workers only over HTTPS and on localhost.
  if (!("serviceWorker" in navigator)) return;
  let isControlled = navigator.serviceWorker.controller !== null;
  navigator.serviceWorker.addEventListener("controllerchange", () => {
    if (isControlled || takeUpdate.value) reloadKeepingWork();
    isControlled = true;
  });
  start.then(register).catch((error) => console.warn("The page will not work offline:", error));
}

async function register() {
  const { Workbox } = await import("workbox-window");
  const workbox = new Workbox("./sw.js");
  workbox.addEventListener("waiting", () => {
    takeUpdate.value = () => workbox.messageSkipWaiting();
  });
  await workbox.register();
}
