// What the tabs of one browser tell each other.

import { attempt } from "../state/attempt.ts";

interface Messages {
  changed: { id: string; isDeletion: boolean };
  /** A deleted draft is back, since the sender has it open. */
  kept: { id: string };
  asked: { tab: string };
  alive: { tab: string };
}

// Firefox refuses a channel where storage is forbidden.
const channel = attempt(() => new BroadcastChannel("relax-playground"));

export function tellTabs<Kind extends keyof Messages>(kind: Kind, content: Messages[Kind]) {
  channel?.postMessage({ kind, content });
}

export function listen<Kind extends keyof Messages>(
  kind: Kind,
  hear: (content: Messages[Kind]) => void,
) {
  channel?.addEventListener("message", ({ data }) => {
    if (data.kind === kind) hear(data.content);
  });
}
