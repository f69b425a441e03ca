// How a view gets its content. Views share a worker apart from the panes', so that a long check
// never holds up an edit.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Range } from "../../../wasm/src/types.ts";
import { CoreClient, type Failure, type Job } from "../core/client.ts";
import type { Side } from "../diff/align.ts";
import { coreFiles } from "../offline/parts.ts";
import { type Result, store } from "./store.ts";

/** Its worker starts with its first job, which runs until it ends or is stopped. */
export const patientClient = () => new CoreClient(coreFiles(), { hasTimeLimit: false });

const client = patientClient();

export function describeFailure(failure: Failure): string {
  const detail = "detail" in failure ? failure.detail : failure.kind;
  return failure.kind === "unavailable" ? `the compiler could not be loaded: ${detail}` : detail;
}

export interface Answer<Value> {
  /** While busy, the previous one. */
  value?: Value;
  problem?: string;
  isBusy: boolean;
}

/** Asks again whenever one of `needs` changes. Without a job, it ends the one that is running. */
export function useAnswer<Value>(job: Job<Value> | null, needs: unknown[]): Answer<Value> {
  const [last, setLast] = useState<{ value?: Value; problem?: string; needs?: unknown[] }>({});
  useLayoutEffect(() => {
    if (!job) return;
    client.submit(job).then((outcome) => {
      if (outcome.kind === "done") setLast({ value: outcome.value, needs });
      else if (outcome.kind !== "outdated") setLast({ problem: describeFailure(outcome), needs });
    });
    return () => client.stop();
  }, needs);
  if (!job) return { isBusy: false };
  const isBusy = !last.needs?.every((need, at) => need === needs[at]);
  return { value: last.value, problem: isBusy ? undefined : last.problem, isBusy };
}

export const statesOf = ({ choice, steps }: Result): Record<Side, number> =>
  choice === "all" ? { before: 0, after: steps.length } : { before: choice, after: choice + 1 };

/** Origins point into the module that ran, so they select nothing in one that was edited since. */
export function selectOrigins({ input }: Result, origins: Range[]) {
  const isCurrent = input.module === store.input.value.module;
  store.selection.value = isCurrent && origins.length > 0 ? origins : null;
}
