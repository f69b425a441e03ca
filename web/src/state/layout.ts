// What is open, and how large. Sizes are the reader's own, so they stay in the browser and out of links.

import { batch, computed, signal } from "@preact/signals";
import { parseJson } from "../../../wasm/src/link/workspace.ts";
import type { Message, Source } from "../core/session.ts";
import { attempt } from "./attempt.ts";
import { shownMode } from "./mode.ts";
import { store } from "./store.ts";

const STORAGE_KEY = "relax-playground.layout.v1";

/** The side column's width with the source open, and without; the source's height; Before's width. */
export type Size = "side" | "rail" | "source" | "before";

/** Sizes are percentages. What is missing is left to the style sheet, or to the module's length. */
type Preferences = Partial<Record<Size, number> & { isSourceOpen: boolean }>;

const preferences = signal<Preferences>(
  Object(parseJson(attempt(() => localStorage.getItem(STORAGE_KEY)) ?? "")),
);

function prefer(change: Preferences) {
  preferences.value = { ...preferences.value, ...change };
  attempt(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(preferences.value)));
}

export function sizeOf(size: Size): number | undefined {
  const percent = preferences.value[size];
  return typeof percent === "number" && percent > 0 && percent < 100 ? percent : undefined;
}

export const resize = (size: Size, percent: number | undefined) => prefer({ [size]: percent });

const smallScreen = matchMedia("(width < 700px), (height < 480px)");
export const isSmall = signal(smallScreen.matches);
smallScreen.addEventListener("change", ({ matches }) => {
  isSmall.value = matches;
});

/** The result has the screen, and the source or the passes open over a part of it. */
export const isCompact = computed(() => isSmall.value || shownMode.value !== "edit");

export const sheet = signal<"source" | "passes" | null>(null);

/** A model, as against an example that is read whole. */
export const isLong = (module: string) => module.length > 6000;

/** Of the work as it was opened, so that the source never closes under someone's typing. */
const openedLong = computed(() => {
  void store.workNumber.value;
  return isLong(store.input.peek().module);
});

/** The work in which a message has led into the source. */
const revealedIn = signal(-1);

export const isSourceOpen = computed(() => {
  if (isCompact.value) return sheet.value === "source";
  if (revealedIn.value === store.workNumber.value) return true;
  return preferences.value.isSourceOpen ?? !openedLong.value;
});

export const isRailOpen = computed(() => !isCompact.value || sheet.value === "passes");

export function toggleSource() {
  const opens = !isSourceOpen.value;
  batch(() => {
    revealedIn.value = -1;
    if (isCompact.value) sheet.value = opens ? "source" : null;
    else prefer({ isSourceOpen: opens });
  });
}

export const isPipeline = (source: Source) => source === "passes" || source === "secondPasses";

/** Brings a text's editor on screen. */
export function reveal(source: Source) {
  if (isCompact.value) sheet.value = isPipeline(source) ? "passes" : "source";
  if (source === "passes") store.passesView.value = "text";
  if (!isPipeline(source)) revealedIn.value = store.workNumber.value;
}

export function showPlace({ source, from, to }: Pick<Message, "source" | "from" | "to">) {
  batch(() => {
    reveal(source);
    store.placeToShow.value = { source, from, to };
  });
}

const showsLong = computed(() => isLong(store.result.value?.input.module ?? ""));

/** A model's lines are for skimming, and wrapped they would fill a pane with a dozen of them. */
export const wrapsLines = computed(() =>
  store.wrap.value === "auto" ? !showsLong.value : store.wrap.value,
);
