// A draft is marked with the tab that runs it. A mark that outlives its tab shows that the run
// took the tab down. Tabs are asked, since Web Locks would leave out sites without HTTPS.

import { attempt } from "../state/attempt.ts";
import { newId } from "./drafts/draft.ts";
import { listen, tellTabs } from "./tabs.ts";

const RUNNING = "relax-playground.running.";
const ANSWER_MILLISECONDS = 1000;

const thisTab = newId();
let marked: string | undefined;

listen("asked", ({ tab }) => {
  if (tab === thisTab) tellTabs("alive", { tab });
});

/** Takes the id of the draft that is running, if one is. */
export function markRunning(id: string | undefined) {
  if (id === marked) return;
  attempt(() => {
    if (marked) localStorage.removeItem(RUNNING + marked);
    if (id) localStorage.setItem(RUNNING + id, thisTab);
  });
  marked = id;
}

/** `onLateAnswer` is called if the tab was only slow to answer. */
export async function tookTabDown(id: string, onLateAnswer: () => void): Promise<boolean> {
  const runner = () => attempt(() => localStorage.getItem(RUNNING + id));
  const tab = runner();
  if (!tab || tab === thisTab) return false;
  const isAlive = await new Promise((resolve) => {
    let answer = () => resolve(true);
    listen("alive", (alive) => alive.tab === tab && answer());
    tellTabs("asked", { tab });
    setTimeout(() => {
      answer = onLateAnswer;
      resolve(false);
    }, ANSWER_MILLISECONDS);
  });
  return !isAlive && runner() === tab;
}
