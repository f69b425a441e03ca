import type { PrintedModule, PrintOptions, Run } from "../../../wasm/src/index.ts";

/** Before, After and the input, each with and without origins. */
const KEPT = 6;

/** One step's After is the next one's Before, and most options of the view print the same text. */
export function withRecentPrints(run: Run): Run {
  const recent = new Map<string, PrintedModule>();
  return {
    ...run,
    print(state = run.steps.length, options: PrintOptions = {}) {
      const { showMeta = false, origins = false, dialect = run.dialect } = options;
      const key = [state, showMeta, origins, dialect].join();
      const printed = recent.get(key) ?? run.print(state, options);
      // A map keeps the order of insertion, so its first entry is the one that was used longest ago.
      recent.delete(key);
      recent.set(key, printed);
      if (recent.size > KEPT) recent.delete(recent.keys().next().value as string);
      return printed;
    },
  };
}
