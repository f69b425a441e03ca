// The address's query, with which a course page opens a lesson, an example, a mode or a theme.

import { later } from "./later.ts";
import { store } from "./store.ts";
import { restoreTheme, showTheme } from "./theme.ts";
import { readView } from "./view.ts";

export async function followParameters() {
  const parameters = new URLSearchParams(location.search);
  restoreTheme();
  showTheme(parameters.get("theme"));
  if (parameters.has("mode")) store.mode.value = readView({ mode: parameters.get("mode") }).mode;

  const lesson = parameters.get("lesson");
  const pass = parameters.get("example");
  if (lesson !== null) (await later.library.demand())?.openNamedLesson(lesson);
  else if (pass !== null) (await later.library.demand())?.openExample(pass);
}
