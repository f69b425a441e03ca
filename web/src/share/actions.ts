// What the Share menu does with the work on screen.

import { writeFragment } from "../../../wasm/src/link/fragment.ts";
import { WORKSPACE_SUFFIX, writeWorkspaceFile } from "../../../wasm/src/link/workspace.ts";
import { sameInput } from "../core/service.ts";
import { ownParts } from "../offline/parts.ts";
import { writeSingleFile } from "../offline/single-file.ts";
import { copy, download } from "../state/files.ts";
import { store, tell } from "../state/store.ts";
import { currentReport, currentWorkspace } from "../work/current.ts";
import { asCommand } from "./command.ts";
import { asMarkdown } from "./markdown.ts";
import { asPython } from "./python.ts";

const SEND_A_FILE = "Choose Share, then Save workspace, and send the file.";

function currentLink(): string | null {
  const fragment = writeFragment(currentWorkspace());
  return fragment && new URL(`#${fragment}`, location.href.replace(/[?#].*/s, "")).href;
}

const linkCaveat = () =>
  location.protocol === "file:" ? ". It points to this file; for others, use Save as HTML" : "";

export function copyLink() {
  const link = currentLink();
  if (link) copy(`the link${linkCaveat()}`, link);
  else tell(`This is too long for a link. ${SEND_A_FILE}`);
}

export function copyMarkdown() {
  if (store.busy.value) return tell("The passes are still running. Copy when they have ended.");
  const { value: input } = store.input;
  const { value: result } = store.result;
  const errors = (currentReport.value?.diagnostics ?? [])
    .filter(({ severity }) => severity === "error")
    .map(({ source, line, column, message }) => `${source}:${line}:${column}: ${message}`);
  const step = result?.choice === "all" ? undefined : result?.steps[result.choice];
  const change =
    result && sameInput(result.input, input)
      ? { ...result.comparison, subject: step?.name ?? "the whole run" }
      : null;
  const link = currentLink();
  copy(
    link
      ? `the Markdown with its link${linkCaveat()}`
      : "the Markdown, but it is too long for a link",
    asMarkdown({ link, passes: input.passes, errors, change }),
  );
}

export function copyPython() {
  if (!store.catalogue.value) return tell("The compiler has not loaded yet.");
  const script = asPython(store.input.value, {
    language: store.language.value,
    passNames: store.fittingPasses.value.map(({ name }) => name),
    showMeta: store.showMeta.value,
    wasRead: currentReport.value?.ok ?? false,
  });
  copy("the Python script", script);
}

export function copyCommand() {
  const command = asCommand(store.input.value, store.showMeta.value);
  if (command) copy("the command", command);
  else tell(`This text has a control character, which a terminal would act on. ${SEND_A_FILE}`);
}

export function saveWorkspace() {
  const text = writeWorkspaceFile(currentWorkspace());
  download(`workspace${WORKSPACE_SUFFIX}`, text, "application/json");
}

export async function saveHtml() {
  const workspace = currentWorkspace();
  try {
    download("relax-playground.html", writeSingleFile(await ownParts(), workspace), "text/html");
  } catch (error) {
    tell(`The page's own files could not be fetched: ${(error as Error).message}.`);
  }
}
