// The page's way to the worker that holds the current run.

import type { CoreClient, Failure, Job } from "../core/client.ts";
import { store } from "./store.ts";

let client: CoreClient;

export function connect(given: CoreClient) {
  client = given;
}

/** Makes every earlier job outdated. */
export const submit = <Answer>(job: Job<Answer>) => client.submit(job);

/** For a short job about the result. Undefined where it fails, or an edit overtakes it. */
export async function askCore<Answer>(job: Job<Answer>): Promise<Answer | undefined> {
  const outcome = await client.enqueue(job);
  return outcome.kind === "done" ? outcome.value : undefined;
}

/** For a short job that no edit makes needless, so it is asked again after one. */
export async function askUntilAnswered<Answer>(
  job: Job<Answer>,
): Promise<{ kind: "done"; value: Answer } | Failure> {
  for (;;) {
    const outcome = await client.enqueue(job);
    if (outcome.kind !== "outdated") return outcome;
  }
}

export function runAgain() {
  client.restart();
  store.attempt.value++;
}
