import { render } from "preact";
import { CoreClient } from "./core/client.ts";
import { laterLibrary } from "./lessons/later.ts";
import type { LessonKey } from "./lessons/lesson.ts";
import { coreFiles, packed } from "./offline/parts.ts";
import { keepOffline } from "./offline/updates.ts";
import { noteDownload } from "./state/download.ts";
import { fetchLaterParts, firstResult } from "./state/later.ts";
import { keepLineCountsCurrent } from "./state/line-counts.ts";
import { keepLineageCurrent } from "./state/lineage.ts";
import { followParameters } from "./state/parameters.ts";
import { keepPipelineHistory } from "./state/pipeline.ts";
import { followPresentationKeys } from "./state/presentation.ts";
import { keepResultCurrent } from "./state/runner.ts";
import { keepOffersCurrent } from "./state/scheduling.ts";
import { connect } from "./state/worker.ts";
import { App } from "./views/App.tsx";
import { followHistory, restoreWork } from "./work/history.ts";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/rail.css";
import "./styles/panes.css";
import "./styles/share.css";
import "./styles/source.css";
import "./styles/menus.css";
import "./styles/teaching.css";
import "./styles/views.css";
import "./styles/graph.css";
import "./styles/lineage.css";
import "./styles/schedule.css";
import "./styles/compact.css";

async function findLesson(key: LessonKey) {
  const library = await laterLibrary.demand();
  if (!library)
    throw new Error("The lessons could not be loaded. Check the connection, and reload.");
  return library.findLesson(key);
}

async function start() {
  const client = new CoreClient(coreFiles(), { onDownload: noteDownload });
  client.prepare();
  connect(client);
  const shown = firstResult();
  if (!packed) keepOffline(shown);
  await restoreWork({ packed: packed?.workspace ?? null, findLesson });
  followParameters();
  followHistory();
  followPresentationKeys();
  keepResultCurrent();
  keepLineageCurrent();
  keepOffersCurrent();
  keepLineCountsCurrent();
  keepPipelineHistory();
  document.querySelector(".download")?.remove();
  render(<App />, document.body);

  await shown;
  await fetchLaterParts();
  // For scripts that drive the page.
  document.documentElement.dataset.loaded = "";
}

// Not awaited: the later parts import this script, so they would wait for it and it for them.
start();
