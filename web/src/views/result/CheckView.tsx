import { Check, CircleDashed, CircleX } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { CheckedState, ValueCheck } from "../../../../wasm/src/check.ts";
import { readCheckOptions, type TypedOptions } from "../../check/options.ts";
import { statesOf } from "../../core/choice.ts";
import { isComparison } from "../../core/session.ts";
import { useAnswer } from "../../state/answer.ts";
import { showPlace } from "../../state/layout.ts";
import { changeView, type Result, store } from "../../state/store.ts";
import { counted, stateName } from "../wording.ts";
import { StateButton } from "./StateButton.tsx";
import { ViewFrame } from "./ViewFrame.tsx";

const FIELDS = [
  { field: "seed", label: "Seed", hint: "0" },
  { field: "sizes", label: "Sizes", hint: "n=4, m=4" },
  { field: "values", label: "Values", hint: "random, or x=1,2.5; y=0" },
] as const;

const ICONS = { same: Check, "not comparable": CircleDashed, differs: CircleX };

export function CheckView({ result }: { result: Result }) {
  const typed = store.view.value;
  // A field counts once it is left or Enter is pressed, since a check may take long.
  const [drafts, setDrafts] = useState<Partial<TypedOptions>>({});
  const [isStopped, setStopped] = useState(false);
  const { value, problem, isBusy } = useAnswer(
    isStopped ? null : async (service) => service.check(result.input, readCheckOptions(typed)),
    [result.input, typed.seed, typed.sizes, typed.values, isStopped],
  );
  // An earlier answer's verdicts must not stand beside other steps.
  const check = isBusy || value?.states.length === 0 ? undefined : value;
  const differs = check && check.firstDifference !== null;
  const isCompared = isComparison(result.input);
  useLayoutEffect(() => {
    if (differs !== undefined) store.differing.value = differs ? result.input : null;
  }, [check]);
  const controls = (
    <div class="view-controls">
      {FIELDS.map(({ field, label, hint }) => (
        <label key={field} class={field}>
          {label}
          <input
            value={drafts[field] ?? typed[field]}
            placeholder={hint}
            spellcheck={false}
            onInput={({ currentTarget }) => setDrafts({ [field]: currentTarget.value })}
            onChange={({ currentTarget }) => {
              changeView({ [field]: currentTarget.value });
              setDrafts({});
            }}
          />
        </label>
      ))}
      <p role="status" class={check?.firstDifference ? "differs" : undefined}>
        {isBusy && "Running every step on the same inputs…"}
        {isStopped && "Stopped."}
        {check && summaryOf(check, result)}
      </p>
      {differs && !isCompared && !result.input.dump && (
        <button type="button" class="text-button accent" onClick={reduceDifference}>
          Reduce this difference
        </button>
      )}
      {(isBusy || isStopped) && (
        <button type="button" class="text-button accent" onClick={() => setStopped(isBusy)}>
          {isBusy ? "Stop" : "Check again"}
        </button>
      )}
    </div>
  );
  const { before, after } = statesOf(result);
  return (
    <ViewFrame
      name="Check values"
      isBusy={isBusy}
      problem={problem ?? (isBusy ? undefined : value?.diagnostics[0]?.message)}
      controls={controls}
    >
      {(isBusy || isStopped) && (
        <p class="view-note">
          The module is interpreted once for each step that changes it, so a whole network takes
          minutes. Smaller shapes or fewer passes make it quicker.
        </p>
      )}
      {check && (
        <>
          <div class="view-column scrolls">
            <table class="states" aria-label="Verdicts">
              {check.states.map((checked, state) => (
                <tr key={state} class={checked.verdict.replace(" ", "-")}>
                  <StateButton result={result} state={state} />
                  <Verdict
                    checked={checked}
                    state={state}
                    isFirst={!isCompared && state === check.firstDifference}
                  />
                </tr>
              ))}
            </table>
          </div>
          <div class="view-column">
            {[...new Set([before, after])].map((state) => (
              <section key={state} class="listing">
                <header class="bar">
                  <h2>Outputs</h2>
                  <span class="caption">{stateName(result, state)}</span>
                </header>
                <textarea
                  readOnly
                  wrap="off"
                  aria-label={`Outputs, ${stateName(result, state)}`}
                  value={check.states[state]?.outputs || "None."}
                />
              </section>
            ))}
          </div>
        </>
      )}
    </ViewFrame>
  );
}

function reduceDifference() {
  store.keep.value = null;
  store.resultView.value = "reduce";
}

function summaryOf(
  { stepsCompared, firstDifference }: ValueCheck,
  { steps, input }: Result,
): string {
  // Neither of two results is the one that went wrong.
  if (isComparison(input)) {
    if (firstDifference !== null) return "The two results compute different values.";
    return `The two results ${stepsCompared > 0 ? "compute the same values" : "cannot be compared"}.`;
  }
  const compared = `${stepsCompared} of ${counted(steps.length, "step")} compared`;
  if (firstDifference === null)
    return stepsCompared > 0 ? `${compared}: no difference.` : `${compared}.`;
  return `Step ${firstDifference}, ${steps[firstDifference - 1]?.name}, changes the values. ${compared}.`;
}

function Verdict({
  checked,
  state,
  isFirst,
}: {
  checked: CheckedState;
  state: number;
  isFirst: boolean;
}) {
  const { verdict, reason, diagnostics } = checked;
  const Icon = ICONS[verdict];
  const ofInput = verdict === "same" ? "ran" : "did not run";
  return (
    <td>
      <strong class="verdict">
        <Icon size={14} />
        {state === 0 ? ofInput : isFirst ? "differs first" : verdict}
      </strong>
      {reason && <p>{reason}</p>}
      {diagnostics.map((diagnostic, index) => (
        <button key={index} type="button" class="place" onClick={() => showPlace(diagnostic)}>
          Line {diagnostic.line}: {diagnostic.message}
        </button>
      ))}
    </td>
  );
}
