import { takeUpdate } from "../offline/updates.ts";
import { saveWorkspace } from "../share/link.ts";
import { shownMode } from "../state/mode.ts";
import { store } from "../state/store.ts";
import { differenceFromSender } from "../work/current.ts";
import { runHeldInput } from "../work/history.ts";
import { isUnsaved } from "../work/visit.ts";
import { CopyByHand } from "./CopyByHand.tsx";

interface Props {
  message: string;
  action?: [label: string, onClick: () => void];
  isProblem?: boolean;
}

function Banner({ message, action, isProblem }: Props) {
  return (
    <div class={`banner${isProblem ? "" : " news"}`} role={isProblem ? "alert" : "status"}>
      <span>{message}</span>
      {action && (
        <button type="button" class="text-button" onClick={action[1]}>
          {action[0]}
        </button>
      )}
    </div>
  );
}

function dismissLinkProblem() {
  store.linkProblem.value = null;
}

/** What there is to say about the link, the draft and the release. */
export function WorkBanners() {
  const linkProblem = store.linkProblem.value;
  const update = shownMode.value === "edit" ? takeUpdate.value : null;
  return (
    <>
      {linkProblem && (
        <Banner isProblem message={linkProblem} action={["Dismiss", dismissLinkProblem]} />
      )}
      {store.heldInput.value === store.input.value && (
        <Banner
          isProblem
          message="The last run of this work did not end, so it has not been started again."
          action={["Run it", runHeldInput]}
        />
      )}
      {isUnsaved.value && (
        <Banner
          isProblem
          message="The browser did not store this draft. Save it as a file, or delete older drafts."
          action={["Save workspace", saveWorkspace]}
        />
      )}
      {differenceFromSender.value && <Banner message={differenceFromSender.value} />}
      {update && <Banner message="A new release is ready." action={["Reload", update]} />}
      <CopyByHand />
    </>
  );
}
