import { computed } from "@preact/signals";
import { store } from "./store.ts";

/** From the query alone: no link or draft can switch saving off, or lead out of a frame's mode. */
export const isEmbedded = new URLSearchParams(location.search).get("mode") === "embed";

export const shownMode = computed(() => (isEmbedded ? "embed" : store.mode.value));
