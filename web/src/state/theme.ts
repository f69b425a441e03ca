// Light or dark is the reader's own preference, so it stays in the browser and out of links.

import { signal } from "@preact/signals";
import { attempt } from "./attempt.ts";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const STORAGE_KEY = "relax-playground.theme.v1";

export const theme = signal<Theme>("system");

/** For this visit only. A name that is not a theme's is ignored. */
export function showTheme(name: string | null) {
  theme.value = THEMES.find((known) => known === name) ?? theme.value;
  document.documentElement.dataset.theme = theme.value;
}

/** A browser may deny storage to an iframe; the system's theme then applies. */
export function restoreTheme() {
  attempt(() => showTheme(localStorage.getItem(STORAGE_KEY)));
}

export function chooseTheme(chosen: Theme) {
  showTheme(chosen);
  attempt(() => localStorage.setItem(STORAGE_KEY, chosen));
}
