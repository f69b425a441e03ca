import { ExternalLink, Presentation } from "lucide-preact";
import logo from "../logo.svg?inline";
import { shownMode } from "../state/mode.ts";
import { store } from "../state/store.ts";
import { currentAddress } from "../work/history.ts";
import { IconButton } from "./IconButton.tsx";
import { LearnMenu } from "./LearnMenu.tsx";
import { StepBar } from "./rail/StepBar.tsx";
import { ShareControls } from "./ShareControls.tsx";

const TAGLINES = {
  edit: "See what each pass does to a TVM module. Nothing leaves your browser.",
  present: "← → step through the passes, Page Up and Page Down through a lesson. Esc leaves.",
};

function openOutsideFrame() {
  const address = currentAddress();
  address.searchParams.set("mode", "edit");
  open(address, "_blank", "noopener");
}

export function Masthead() {
  const mode = shownMode.value;
  return (
    <header class="masthead">
      <img src={logo} alt="" width={20} height={20} />
      <h1>Relax Playground</h1>
      {mode === "embed" ? (
        <>
          <StepBar />
          <IconButton icon={ExternalLink} label="Open in a new tab" onClick={openOutsideFrame} />
        </>
      ) : (
        <>
          <p>{TAGLINES[mode]}</p>
          <LearnMenu />
          <button
            type="button"
            class="text-button present-button"
            aria-label="Present"
            aria-pressed={mode === "present"}
            onClick={() => {
              store.mode.value = mode === "present" ? "edit" : "present";
            }}
          >
            <Presentation size={15} />
            <span>Present</span>
          </button>
          {mode === "edit" && <ShareControls />}
        </>
      )}
    </header>
  );
}
