// A person's work, as links, drafts and saved files hold it. docs/links.md states the formats.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { version } from "../../../package.json";

export const release: string = version;

/** The core's own limit, needed here before the core has loaded. */
export const MAX_INPUT_BYTES = 64 * 2 ** 20;

/** One of the files that TVM's DumpIR wrote. It has no text where that is the previous file's. */
export interface DumpFile {
  name: string;
  text?: string;
}

/** What is run. */
export interface Input {
  module: string;
  passes: string;
  /** Which of a script's modules is read; by default the one that it transforms. */
  moduleName?: string;
  /** With either of these, the work is a comparison with a second run, which has this instead. */
  secondModule?: string;
  secondPasses?: string;
  /** As `moduleName`, in `secondModule`. */
  secondModuleName?: string;
  /** These are the states, in place of the passes' results. `module` stands for the first. */
  dump?: DumpFile[];
}

const TEXT_FIELDS = [
  "module",
  "passes",
  "moduleName",
  "secondModule",
  "secondPasses",
  "secondModuleName",
] as const;

/** Leaves out the fields that are not an input's, or not understood. */
export function inputOf(given: Input): Input {
  const known = TEXT_FIELDS.filter((field) => typeof given[field] === "string");
  const { module, passes, dump } = given;
  return {
    module,
    passes,
    ...Object.fromEntries(known.map((field) => [field, given[field]])),
    ...(Array.isArray(dump) && dump.length > 0 && dump.every(isDumpFile) ? { dump } : {}),
  };
}

function isDumpFile(file: unknown): boolean {
  const { name, text = "" } = Object(file);
  return typeof name === "string" && typeof text === "string";
}

export function sameInput(a: Input, b: Input): boolean {
  const isInOther = ({ name, text }: DumpFile, index: number) =>
    name === b.dump?.[index]?.name && text === b.dump[index].text;
  return (
    TEXT_FIELDS.every((field) => a[field] === b[field]) &&
    a.dump?.length === b.dump?.length &&
    (a.dump ?? []).every(isInOther)
  );
}

export interface Workspace extends Input {
  /** The page's to interpret. */
  view: object;
  /** The release that wrote it. */
  release: string;
  /** The `fingerprint` of what that release made of it, where that was known. */
  result?: string;
}

/** Stored work that cannot be read or written. The message is for the user. */
export class FormatError extends Error {}

export const checksum = (text: string) =>
  bytesToHex(sha256(new TextEncoder().encode(text)).subarray(0, 4));

/** Of the module as printed after the last pass, or of null where the run ended in an error. */
export const fingerprint = (printed: string | null) =>
  printed === null ? "error" : checksum(printed.trimEnd());

/** What to tell someone whose run gave `result`, if the sender's gave another. */
export function describeDifference(sent: Workspace, result: string): string | null {
  if (sent.result === undefined || sent.result === result) return null;
  const theirs = sent.release === release ? "another build of this release" : sent.release;
  const outcome = sent.result === "error" ? "an error" : "another result";
  return `The result differs from the sender's: ${theirs} gave ${outcome}. This is ${release}.`;
}

/** Null unless the fields are a workspace's. Any others, as from a later release, are left out. */
export function toWorkspace(fields: unknown): Workspace | null {
  const { module, passes, view, release, result } = Object(fields);
  if (![module, passes, release].every((field) => typeof field === "string")) return null;
  // The release is shown in our own messages, so it cannot be a sender's free text.
  if (!/^[\w.+-]{1,32}$/.test(release)) return null;
  const known = typeof result === "string" && /^(error|[\da-f]{8})$/.test(result) ? { result } : {};
  return { ...inputOf(Object(fields)), view: Object(view), release, ...known };
}

/** Undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const FILE_FORMAT = "relax-playground";
const FILE_VERSION = 1;

export const WORKSPACE_SUFFIX = ".relax.json";

export function writeWorkspaceFile(workspace: Workspace, extra: object = {}): string {
  const fields = { format: FILE_FORMAT, version: FILE_VERSION, ...extra, ...workspace };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

export function readWorkspaceFile(text: string): Workspace {
  const fields = Object(parseJson(text));
  if (fields.format === FILE_FORMAT && fields.version > FILE_VERSION) {
    throw new FormatError(`This workspace needs a later release than ${release}.`);
  }
  const workspace =
    fields.format === FILE_FORMAT && fields.version === FILE_VERSION && toWorkspace(fields);
  if (!workspace) throw new FormatError("This is not a workspace file, or it is damaged.");
  return workspace;
}
