// Runs "Copy as Python" of every example and lesson step on real TVM, and compares the results.

import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure, outputOf } from "../../scripts/command.ts";
import type { Input } from "../../web/src/core/service.ts";
import { readLesson } from "../../web/src/lessons/lesson.ts";
import { asPython, NOT_IN_TVM } from "../../web/src/share/python.ts";
import { spellings } from "./spellings.ts";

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
  if (!outputOf(python, ["-c", "import tvm; print(tvm.__version__)"])?.startsWith("0.25.")) {
    throw new Failure("this needs a Python that imports TVM 0.25; name it in TVM_PYTHON");
  }
  // Imported late: the other tasks run before the core is built.
  const core = await import("../../wasm/src/index.ts").then(
    ({ loadCore }) => loadCore(),
    (error) => Promise.reject(new Failure(`run npm run build first (${error.message})`)),
  );
  const passNames = core.passes.map(({ name }) => name);
  const cases = (names.length > 0 ? names : ["examples", "lessons", "spellings"]).flatMap((name) =>
    name === "spellings" ? Object.entries(spellings) : stepsIn(name),
  );
  mkdirSync(scriptFolder, { recursive: true });

  function verdictOn(name: string, input: Input): string {
    const lacking = NOT_IN_TVM.find((pass) => input.passes.includes(pass));
    if (lacking) return `left out: TVM 0.25 has no ${lacking}`;
    const run = core.run(input.module, input.passes);
    const failed = !run.ok || run.steps.some(({ status }) => status === "failed");
    const ours = failed ? null : run.print().text.trim();
    run.dispose();
    const file = join(scriptFolder, `${name}.py`);
    writeFileSync(file, asPython(input, { passNames, showMeta: false, wasRead: run.ok }));
    const { status, stdout, stderr } = spawnSync(python, [file], { encoding: "utf8" });
    if (ours === null) return status === 0 ? "DIFFERS: only we refuse it" : "same: both refuse it";
    if (status !== 0) return `DIFFERS: ${stderr.trim().split("\n").at(-1)}`;
    return stdout.trim() === ours ? "same" : `DIFFERS: ${file} prints another module`;
  }

  let differing = 0;
  for (const [name, input] of cases) {
    const verdict = verdictOn(name, input);
    console.log(`${name.padEnd(44)} ${verdict}`);
    if (verdict.startsWith("DIFFERS")) differing++;
  }
  if (differing > 0) throw new Failure(`${differing} of ${cases.length} differ from TVM`);
}
