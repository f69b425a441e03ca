// A report for an issue tracker. All of the user's text stands inside code fences.

import { GITHUB_LINK_LENGTH } from "../../../wasm/src/link/fragment.ts";
import { release } from "../../../wasm/src/link/workspace.ts";
import { type TextPair, unifiedDiff } from "../diff/unified.ts";

/** With a link and a pipeline, this stays within the 65,536 characters of a GitHub issue. */
const MAX_DIFF_LENGTH = 24_000;

export interface Findings {
  /** Null where the work is too long for one. */
  link: string | null;
  passes: string;
  errors: string[];
  /** `subject` is a pass's name, or words for the whole run. */
  change: (TextPair & { subject: string }) | null;
}

export function asMarkdown({ link, passes, errors, change }: Findings): string {
  const blocks = [
    ...describeLink(link),
    "Pipeline:",
    fenced("python", passes),
    ...(errors.length > 0 ? ["Errors:", fenced("text", errors.join("\n"))] : []),
    ...(change ? describeChange(change) : []),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function describeLink(link: string | null): string[] {
  const product = `Relax Playground ${release}`;
  if (!link) return [`Made with ${product}. Too long for a link: attach the workspace file.`];
  if (link.length <= GITHUB_LINK_LENGTH) return [`[Open in ${product}](<${link}>)`];
  // GitHub would show the link's whole text in its place.
  const summary = `<summary>To open this in ${product}, paste this address into a browser</summary>`;
  return [`<details>${summary}`, fenced("text", link), "</details>"];
}

function describeChange({ subject, ...texts }: NonNullable<Findings["change"]>): string[] {
  const lines = unifiedDiff(texts);
  const body = lines.length > 0 ? lines : ["(no change)"];
  const diff = [`--- before ${subject}`, `+++ after ${subject}`, ...body].join("\n");
  if (diff.length <= MAX_DIFF_LENGTH) return [fenced("diff", diff)];
  const start = diff.slice(0, diff.lastIndexOf("\n", MAX_DIFF_LENGTH));
  return [fenced("diff", start), "The diff is cut here; the playground shows all of it."];
}

/** The fence is longer than any run of backticks inside, so none of them can close it. */
function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
