import type { ComponentChildren } from "preact";
import { store } from "../../state/store.ts";

interface Props {
  name: string;
  isBusy?: boolean;
  /** Why there is nothing to show, as a clause. */
  problem?: string;
  /** Above the problem and the columns. */
  controls?: ComponentChildren;
  children?: ComponentChildren;
}

/** What every view but the text stands in. Its children are columns. */
export function ViewFrame({ name, isBusy = false, problem, controls, children }: Props) {
  const isStale = store.failure.value !== null || store.report.value?.ok === false;
  return (
    <section
      class={`view${isStale ? " stale" : ""}`}
      aria-label={name}
      aria-busy={isBusy || store.busy.value}
    >
      {controls}
      {problem && (
        <p class="view-problem" role="alert">
          {name}: {problem}.
        </p>
      )}
      <div class="view-columns">{children}</div>
    </section>
  );
}
