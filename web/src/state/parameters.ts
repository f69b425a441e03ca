// The address's query, with which a course page chooses a mode or a theme.

import { store } from "./store.ts";
import { restoreTheme, showTheme } from "./theme.ts";
import { readView } from "./view.ts";

export function followParameters() {
  const parameters = new URLSearchParams(location.search);
  restoreTheme();
  showTheme(parameters.get("theme"));
  if (parameters.has("mode")) store.mode.value = readView({ mode: parameters.get("mode") }).mode;
}
