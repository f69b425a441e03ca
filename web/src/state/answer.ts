// How a view gets its content. Views share a worker apart from the panes', so that a long check
// never holds up an edit.

import { useLayoutEffect, useState } from "preact/hooks";
import { CoreClient, type Failure, type Job } from "../core/client.ts";
import { coreFiles } from "../offline/parts.ts";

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
