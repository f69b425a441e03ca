// The address's query, with which a course page opens a lesson, an example, a mode or a theme.

import { examples } from "../lessons/library.ts";
import { openLesson, openNamedLesson } from "./lesson.ts";
import { store, tell } from "./store.ts";
import { restoreTheme, showTheme } from "./theme.ts";
import { readView } from "./view.ts";

export function followParameters() {
  const parameters = new URLSearchParams(location.search);
  restoreTheme();
  showTheme(parameters.get("theme"));
  if (parameters.has("mode")) store.mode.value = readView({ mode: parameters.get("mode") }).mode;

  const lesson = parameters.get("lesson");
  const pass = parameters.get("example");
  const example = examples.get(pass ?? "");
  if (lesson !== null) openNamedLesson(lesson);
  else if (example) openLesson(example);
  else if (pass !== null) tell(`There is no example for ${pass}.`);
}
