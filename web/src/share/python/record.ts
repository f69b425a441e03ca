// What a script is written from. It holds what the core printed, and none of the user's text.

import type { Core, Dialect, PrintedModule, Run, RunSummary } from "../../../../wasm/src/index.ts";

export interface RunRecord extends Pick<RunSummary, "language" | "dialect" | "steps" | "groups"> {
  input: PrintedModule;
  /** The `module` of each setup statement that has one, by its name. */
  modules: Record<string, PrintedModule>;
}

/** `run` must have read its texts. All is printed in `dialect`. */
export function recordOf(core: Core, run: Run, dialect: Dialect): RunRecord {
  const options = { showMeta: true, dialect };
  const modules: RunRecord["modules"] = {};
  for (const { name, module } of run.steps.flatMap(({ setup }) => setup)) {
    if (!module) continue;
    const read = core.run(module);
    modules[name] = read.ok
      ? read.print(0, options)
      : { text: module, spans: [], error: read.diagnostics[0] };
    read.dispose();
  }
  const { language, steps, groups } = run;
  return { language, dialect, steps, groups, modules, input: run.print(0, options) };
}
