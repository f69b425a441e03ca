import { useState } from "preact/hooks";
import type { Reduction } from "../../../../wasm/src/index.ts";
import {
  sameInput,
  WORKSPACE_SUFFIX,
  writeWorkspaceFile,
} from "../../../../wasm/src/link/workspace.ts";
import { isComparison } from "../../core/session.ts";
import { copyLinkTo, linkTo } from "../../share/link.ts";
import { download } from "../../state/files.ts";
import { startReducing, stopReducing, whatToKeep, workspaceOf } from "../../state/reduction.ts";
import { type Keep, type Result, type Search, store } from "../../state/store.ts";
import { counted } from "../wording.ts";
import { CodeListing } from "./CodeListing.tsx";
import { ViewFrame } from "./ViewFrame.tsx";

const CONDITIONS: Record<Keep, string> = {
  error: "the same error",
  "ill-formed": "an ill-formed result",
  values: "values that differ",
  text: "a text in the output",
};

const STATUSES = {
  running: "Reducing…",
  stopped: "Stopped.",
  done: "Done.",
  failed: "Ended early.",
};

export function ReduceView({ result }: { result: Result }) {
  const { textToKeep } = store;
  const keep = whatToKeep(result);
  const search = store.search.value;
  const [revisited, setRevisited] = useState<Search["original"] | null>(null);
  const isEarlier = search !== null && !sameInput(search.original, result.input);
  const isSetAside = isEarlier && search.status !== "running" && search.original !== revisited;
  const current = isSetAside ? null : search;
  const isRunning = current?.status === "running";
  if (!isRunning && (result.input.dump || isComparison(result.input))) {
    return (
      <ViewFrame name="Reduce">
        <p class="view-note">
          Reducing is not supported for a dump or a comparison. It takes one module and its passes.
        </p>
      </ViewFrame>
    );
  }
  const controls = (
    <form
      class="view-controls"
      onSubmit={(event) => {
        event.preventDefault();
        if (isRunning) stopReducing();
        else startReducing(result);
      }}
    >
      <label>
        Keep
        <select
          value={keep}
          disabled={isRunning}
          onChange={({ currentTarget }) => {
            store.keep.value = { keep: currentTarget.value as Keep, input: result.input };
          }}
        >
          {Object.entries(CONDITIONS).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      </label>
      {keep === "text" && (
        <input
          aria-label="Text to keep"
          placeholder="fused_matmul_add"
          required
          spellcheck={false}
          disabled={isRunning}
          value={textToKeep.value}
          onInput={({ currentTarget }) => {
            textToKeep.value = currentTarget.value;
          }}
        />
      )}
      <button type="submit" class="text-button accent">
        {isRunning ? "Stop" : "Reduce"}
      </button>
      <p>
        <span role="status">
          {current && isEarlier && "Of an earlier module: "}
          {current && (current.smallest || !current.problem) && STATUSES[current.status]}
        </span>{" "}
        {current?.smallest && progressOf(current.smallest)}
      </p>
      {isSetAside && search.smallest && (
        <button type="button" class="text-button" onClick={() => setRevisited(search.original)}>
          Show what an earlier module was reduced to
        </button>
      )}
      {current?.smallest && !isRunning && (
        <Outcome smallest={current.smallest} view={current.view} />
      )}
    </form>
  );
  return (
    <ViewFrame name="Reduce" isBusy={isRunning} problem={current?.problem} controls={controls}>
      {current?.smallest ? (
        <>
          <Listing
            title={isEarlier ? "Earlier module" : "Original"}
            module={current.original.module}
            passes={current.original.passes}
          />
          <Listing
            title={current.status === "done" ? "Reduced" : "Smallest so far"}
            module={current.smallest.module}
            passes={current.smallest.pipeline}
          />
        </>
      ) : (
        <p class="view-note">
          Shrinks the module and the passes together for as long as the condition holds, and gives a
          link to the result. Your own text stays as it is.
        </p>
      )}
    </ViewFrame>
  );
}

const progressOf = ({ bindings, passes, tests }: Reduction) =>
  `${counted(bindings, "binding")} and ${counted(passes, "pass", "passes")} are left after ${counted(tests, "test")}.`;

function Outcome({ smallest, view }: { smallest: Reduction; view: Search["view"] }) {
  const workspace = workspaceOf(smallest, view);
  const link = linkTo(workspace);
  if (!link) {
    const save = () =>
      download(`reduced${WORKSPACE_SUFFIX}`, writeWorkspaceFile(workspace), "application/json");
    return (
      <button type="button" class="text-button accent" onClick={save}>
        Too long for a link: save the result
      </button>
    );
  }
  return (
    <span class="outcome">
      <a href={link} target="_blank" rel="noopener">
        Open the result
      </a>
      <button
        type="button"
        class="text-button accent"
        onClick={() => copyLinkTo(workspace, "the result's link")}
      >
        Copy its link
      </button>
    </span>
  );
}

const lineCount = (text: string) => text.trimEnd().split("\n").length;

function Listing({ title, module, passes }: { title: string; module: string; passes: string }) {
  const pipeline = passes.trim() || "# No passes";
  return (
    <section
      class="view-column listing"
      aria-label={title}
      style={{ "--lines": Math.max(3, lineCount(pipeline)) }}
    >
      <header class="bar">
        <h2>{title}</h2>
        <span class="caption">{counted(lineCount(module), "line")}</span>
      </header>
      <CodeListing label={`${title}: module`} text={module.trimEnd()} look="module" />
      <CodeListing label={`${title}: passes`} text={pipeline} look="pipeline" />
    </section>
  );
}
