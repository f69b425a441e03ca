import { Columns2 } from "lucide-preact";
import { openFiles } from "../../dump/open.ts";
import { reveal } from "../../state/layout.ts";
import { passesThatRun } from "../../state/script.ts";
import { store } from "../../state/store.ts";
import { editKeepingDraft } from "../../work/discarding.ts";
import { Dropdown, DropdownChoices } from "../Dropdown.tsx";
import { OpenFileButton } from "../OpenFileButton.tsx";

const ONE_RUN = {
  secondModule: undefined,
  secondModuleName: undefined,
  secondPasses: undefined,
  dump: undefined,
};

function compareModules() {
  const {
    module,
    moduleName,
    secondModule = module,
    secondModuleName = moduleName,
  } = store.input.value;
  editKeepingDraft(
    { ...ONE_RUN, secondModule, secondModuleName },
    "Paste the other module over the second one.",
  );
  reveal("secondModule");
}

function comparePipelines() {
  const { secondPasses = passesThatRun.value } = store.input.value;
  editKeepingDraft(
    { ...ONE_RUN, secondPasses },
    "Change the second pipeline to compare the results.",
  );
  reveal("secondPasses");
}

const CHOICES = [
  ["Two modules", "Side by side, after the same passes", compareModules],
  ["Two pipelines", "Their results on this module", comparePipelines],
] as const;

export function CompareMenu() {
  return (
    <Dropdown icon={Columns2} label="Compare">
      {(close) => (
        <>
          <DropdownChoices choices={CHOICES} close={close} />
          <OpenFileButton
            label="Open a folder that DumpIR wrote"
            class="dropdown-choice with-icon"
            takes="folder"
            onOpen={(...files) => {
              close();
              openFiles(files);
            }}
          />
        </>
      )}
    </Dropdown>
  );
}
