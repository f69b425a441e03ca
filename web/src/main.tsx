import { render } from "preact";
import { CoreClient } from "./core/client.ts";
import type { LessonKey } from "./lessons/lesson.ts";
import { coreFiles, packed } from "./offline/parts.ts";
import { keepOffline } from "./offline/updates.ts";
import { fetchLaterParts, firstResult, later } from "./state/later.ts";
import { keepLineageCurrent } from "./state/lineage.ts";
import { followParameters } from "./state/parameters.ts";
import { followPresentationKeys } from "./state/presentation.ts";
import { keepResultCurrent } from "./state/runner.ts";
import { App } from "./views/App.tsx";
import { followHistory, restoreWork } from "./work/history.ts";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/passes.css";
import "./styles/result.css";
import "./styles/share.css";
import "./styles/sources.css";
import "./styles/teaching.css";
import "./styles/views.css";
import "./styles/graph.css";
import "./styles/lineage.css";

async function findLesson(key: LessonKey) {
  const library = await later.library.demand();
  if (!library)
    throw new Error("The lessons could not be loaded. Check the connection, and reload.");
  return library.findLesson(key);
}

async function start() {
  const client = new CoreClient(coreFiles());
  client.prepare();
  const shown = firstResult();
  if (!packed) keepOffline(shown);
  await restoreWork({ packed: packed?.workspace ?? null, findLesson });
  followParameters();
  followHistory();
  followPresentationKeys();
  keepResultCurrent(client);
  keepLineageCurrent();
  render(<App />, document.body);

  await shown;
  await fetchLaterParts();
  // For scripts that drive the page.
  document.documentElement.dataset.loaded = "";
}

// Not awaited: the later parts import this script, so they would wait for it and it for them.
start();
