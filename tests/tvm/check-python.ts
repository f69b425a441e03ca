// Runs "Copy as Python" of every example and lesson step on real TVM, and compares the results.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure, outputOf } from "../../scripts/command.ts";
import type { Input } from "../../wasm/src/link/workspace.ts";
import { DIALECTS } from "../../wasm/src/types.ts";
import { readLesson } from "../../web/src/lessons/lesson.ts";
import { recordOf } from "../../web/src/share/python/record.ts";
import { asPython } from "../../web/src/share/python/script.ts";
import { spellings, strangers } from "./spellings.ts";

const scriptFolder = "build/check-python";

function stepsIn(folder: string): [string, Input][] {
  const files = readdirSync(join("web", folder)).filter((file) => file.endsWith(".md"));
  return files.flatMap((file) =>
    readLesson(readFileSync(join("web", folder, file), "utf8")).steps.map(
      ({ input }, index): [string, Input] => [`${folder}-${file.slice(0, -3)}-${index + 1}`, input],
    ),
  );
}

/** Takes the groups to check, or checks them all. */
export async function checkPython(names: string[]): Promise<void> {
  const python = process.env.TVM_PYTHON || "python3";
  const version = outputOf(python, ["-c", "import tvm; print(tvm.__version__)"]);
  const dialect = DIALECTS.find((known) => version?.startsWith(`${known}.`));
  if (!dialect) throw new Failure("this needs a Python that imports TVM; name it in TVM_PYTHON");
  // Imported late: the other tasks run before the core is built.
  const core = await import("../../wasm/src/index.ts").then(
    ({ loadCore }) => loadCore(),
    (error) => Promise.reject(new Failure(`run npm run build first (${error.message})`)),
  );
  const cases = (names.length > 0 ? names : ["examples", "lessons", "spellings"]).flatMap((name) =>
    name === "spellings" ? Object.entries({ ...spellings, ...strangers }) : stepsIn(name),
  );
  mkdirSync(scriptFolder, { recursive: true });

  const scripts = cases.flatMap(([name, { module, passes }]) => {
    const run = core.run(module, passes);
    if (!run.ok) throw new Failure(`${name}: ${run.diagnostics[0]?.message}`);
    // These releases have no Relay.
    if (run.language === "relay") return [];
    const { text, lacks } = asPython(recordOf(core, run, dialect), { showMeta: false });
    const file = join(scriptFolder, `${name}.py`);
    writeFileSync(file, text);
    const mayFail = run.steps.some(
      (step) => step.status === "failed" || step.name === "RunCodegen",
    );
    const ours = run.print(undefined, { dialect }).text.trim();
    run.dispose();
    return { name, file, lacks, mayFail, ours };
  });
  const files = scripts.map(({ file }) => file);
  const statuses = execFileSync(python, ["tests/tvm/run_scripts.py", ...files], {
    encoding: "utf8",
  }).split("\n");

  function verdictOn({ file, lacks, mayFail, ours }: (typeof scripts)[number], status: string) {
    const [out = "", err = ""] = [".out", ".err"].map((end) =>
      readFileSync(file + end, "utf8").trim(),
    );
    if (/^RAN$/m.test(out)) return "WRONG: it ran a stranger's code";
    if (status !== "0") {
      return mayFail && lacks.length > 0 ? "fails, as it says" : `WRONG: ${err.split("\n").at(-1)}`;
    }
    if (out === ours) return "same";
    if (lacks.length > 0) return "runs, with notes";
    // Our passes are those of 0.25.
    return dialect === "0.25" ? `WRONG: ${file} prints another module` : "runs";
  }

  const verdicts = scripts.map((script, index) => verdictOn(script, statuses[index] ?? ""));
  for (const [index, { name }] of scripts.entries()) console.log(name.padEnd(44), verdicts[index]);
  const wrong = verdicts.filter((verdict) => verdict.startsWith("WRONG")).length;
  if (wrong > 0) throw new Failure(`${wrong} of ${scripts.length} scripts are wrong`);
}
