// Light or dark is the reader's own preference, so it stays in the browser and out of links.

import { signal } from "@preact/signals";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const STORAGE_KEY = "relax-playground.theme.v1";

export const theme = signal<Theme>("system");

/** For this visit only. A name that is not a theme's is ignored. */
export function showTheme(name: string | null) {
  theme.value = THEMES.find((known) => known === name) ?? theme.value;
  document.documentElement.dataset.theme = theme.value;
}

export function restoreTheme() {
  try {
    showTheme(localStorage.getItem(STORAGE_KEY));
  } catch {
    // A browser may deny storage to an iframe; the system's theme then applies.
  }
}

export function chooseTheme(chosen: Theme) {
  showTheme(chosen);
  try {
    localStorage.setItem(STORAGE_KEY, chosen);
  } catch {
    // The choice still holds for this visit.
  }
}
