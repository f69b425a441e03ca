// What the Share menu does with the work on screen.

import { GITHUB_LINK_LENGTH } from "../../../wasm/src/link/fragment.ts";
import { sameInput } from "../core/service.ts";
import { isComparison } from "../core/session.ts";
import { ownParts } from "../offline/own-parts.ts";
import { writeSingleFile } from "../offline/single-file.ts";
import { download } from "../state/files.ts";
import { passesThatRun } from "../state/script.ts";
import { store, tell } from "../state/store.ts";
import { askCore } from "../state/worker.ts";
import { currentReport, currentWorkspace } from "../work/current.ts";
import { copy } from "./clipboard.ts";
import { asCommand } from "./command.ts";
import { currentLink, linkCaveat, offerFile } from "./link.ts";
import { asMarkdown } from "./markdown.ts";
import { asPython } from "./python/script.ts";

const STILL_RUNNING = "The passes are still running. Copy when they have ended.";

export async function copyMarkdown() {
  if (store.busy.value) return tell(STILL_RUNNING);
  const { value: input } = store.input;
  const { value: result } = store.result;
  const errors = (currentReport.value?.diagnostics ?? [])
    .filter(({ severity }) => severity === "error")
    .map(({ source, line, column, message }) => `${source}:${line}:${column}: ${message}`);
  const step = result?.choice === "all" ? undefined : result?.steps[result.choice];
  const whole = isComparison(input)
    ? "the change from the first run to the second"
    : "the whole run";
  const change =
    result && sameInput(result.input, input)
      ? { ...result.comparison, subject: step?.name ?? whole }
      : null;
  const second =
    input.secondPasses === undefined ? "" : `\n# Compared with:\n${input.secondPasses}`;
  const passes =
    input.dump?.map(({ name }) => `# ${name}\n`).join("") ?? passesThatRun.value + second;
  const link = currentLink();
  const isLinked = link !== null && link.length <= GITHUB_LINK_LENGTH;
  const description = isLinked ? `the Markdown with its link${linkCaveat()}` : "the Markdown";
  if (!(await copy(description, asMarkdown({ link, passes, errors, change }))) || isLinked) return;
  offerFile(
    `Copied the Markdown. ${link ? "Its link is too long for GitHub to show" : "This is too long for a link"}.`,
  );
}

/** A script or a command is of one run. */
function partCaveat() {
  const input = store.input.value;
  if (input.dump) return ", of the dump's first file alone";
  return isComparison(input) ? ", of the first run alone" : "";
}

export async function copyPython() {
  if (store.busy.value) return tell(STILL_RUNNING);
  const description = `the Python script${partCaveat()}`;
  const script = pythonScript();
  if (
    !(await copy(
      description,
      script.then(({ text }) => text),
    ))
  )
    return;
  if ((await script).lacks.length > 0) tell(`Copied ${description}. Read the notes at its top.`);
}

async function pythonScript() {
  const { value: input } = store.input;
  const record = await askCore((core) => core.record(input, store.dialect.value));
  if (record === undefined) throw new Error("The script could not be written. Copy it again.");
  if (!record) throw new Error("The script is written from what has run, so mend the error first.");
  const leftOut = partCaveat() && `This is a script${partCaveat().slice(1)}.`;
  return asPython(record, { showMeta: store.showMeta.value, leftOut });
}

export function copyCommand() {
  const dialect = store.language.value === "relax" ? store.dialect.value : "";
  const command = asCommand(currentWorkspace(), store.showMeta.value, dialect);
  if (command) copy(`the command${partCaveat()}`, command);
  else offerFile("This text has a control character, which a terminal would act on.");
}

export async function saveHtml() {
  const workspace = currentWorkspace();
  try {
    download("relax-playground.html", writeSingleFile(await ownParts(), workspace), "text/html");
  } catch (error) {
    tell(`The page's own files could not be fetched: ${(error as Error).message}.`);
  }
}
