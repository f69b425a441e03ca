import { Compartment, type Extension } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";
import { computed } from "@preact/signals";

/** An extension that is replaced whenever a signal that `choose` reads gives another. */
export function following(choose: () => Extension): Extension {
  const wanted = computed(choose);
  const slot = new Compartment();
  const follower = ViewPlugin.define((view) => {
    const follow = () => {
      const current = slot.get(view.state);
      if (!current || current === wanted.peek()) return;
      view.dispatch({ effects: slot.reconfigure(wanted.peek()) });
    };
    // A view takes no transaction while it is being made.
    return { destroy: wanted.subscribe(() => queueMicrotask(follow)) };
  });
  return [slot.of(wanted.peek()), follower];
}
