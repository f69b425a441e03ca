import { statesOf } from "../../core/choice.ts";
import { isComparison } from "../../core/session.ts";
import type { RunFigures } from "../../core/view-service.ts";
import { useAnswer } from "../../state/answer.ts";
import type { Result } from "../../state/store.ts";
import { bytesText, stateName } from "../wording.ts";
import { StateButton } from "./StateButton.tsx";
import { StorageChart } from "./StorageChart.tsx";
import { ViewFrame } from "./ViewFrame.tsx";

type Totals = NonNullable<RunFigures["totals"][number]>;

const COLUMNS = [
  { field: "calls", title: "Calls" },
  { field: "kernels", title: "Kernels" },
  { field: "intermediateBytes", title: "Intermediate memory" },
] as const;

function textOf(totals: Totals, field: (typeof COLUMNS)[number]["field"]): string {
  if (field !== "intermediateBytes") return totals[field].toLocaleString("en");
  return (totals.hasUnknownSizes ? "≥ " : "") + bytesText(totals[field]);
}

export function FiguresView({ result }: { result: Result }) {
  const { after } = statesOf(result);
  const { value, problem, isBusy } = useAnswer(
    async (service) => ({ ...(await service.figures(result.input, after)), shown: result }),
    [result.input, result.choice, result.span],
  );
  if (!value) return <ViewFrame name="Figures" isBusy={isBusy} problem={problem} />;
  const { totals, storages, shown } = value;
  const largest = COLUMNS.map(({ field }) =>
    totals.reduce((most, row) => Math.max(most, row?.[field] ?? 0), 1),
  );
  return (
    <ViewFrame name="Figures" isBusy={isBusy}>
      <div class="view-column scrolls">
        <table class="states figures" aria-label="Figures of each step">
          <thead>
            <tr>
              <th scope="col">{isComparison(shown.input) ? "Result" : "Step"}</th>
              {COLUMNS.map(({ title }) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {totals.map((row, state) => (
              <tr key={state}>
                <StateButton result={shown} state={state} />
                {COLUMNS.map(({ field }, column) => (
                  <td
                    key={field}
                    class={`${field}${row?.[field] === totals[state - 1]?.[field] ? " as-before" : ""}`}
                  >
                    <div class="measure">
                      <span>{row ? textOf(row, field) : "unread"}</span>
                      <i style={{ "--share": (row?.[field] ?? 0) / (largest[column] ?? 1) }} />
                    </div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {totals.some((row) => row?.hasUnknownSizes) && (
          <p class="view-note">
            ≥ Tensors of symbolic size are not counted. BindSymbolicVars gives them one.
          </p>
        )}
      </div>
      <section class="view-column" aria-label="Storage">
        <header class="bar">
          <h2>Storage</h2>
          <span class="caption">{stateName(shown, statesOf(shown).after)}</span>
        </header>
        <StorageChart storages={storages} result={shown} />
      </section>
    </ViewFrame>
  );
}
