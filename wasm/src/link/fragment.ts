// A workspace as a URL's fragment, `v1.DATA.CHECKSUM`, and back. docs/links.md states the format.

import { base64urlnopad } from "@scure/base";
import { deflateSync, Inflate } from "fflate";
import dictionaryLines from "./dictionary-v1.json";
import {
  checksum,
  FormatError,
  inputOf,
  MAX_INPUT_BYTES,
  parseJson,
  release,
  toWorkspace,
  type Workspace,
} from "./workspace.ts";

/** Frozen: every v1 link needs exactly these bytes. A better dictionary is a new version. */
export const dictionary = new TextEncoder().encode(dictionaryLines.join("\n"));

/** Half of what a GitHub issue holds, which leaves room for a diff. Longer links still open. */
export const MAX_FRAGMENT_LENGTH = 32_000;

/** As users of these sites report them; neither documents such a limit. */
export const SLACK_LINK_LENGTH = 4000;
export const GITHUB_LINK_LENGTH = 11_000;

/** More text is not worth the wait for deflate to find that it does not fit. */
const MAX_PACKED_LENGTH = 2 ** 21;

/** Deflate grows at most 1,032-fold, so one piece overshoots the limit by 4 MB at most. */
const PIECE_BYTES = 4096;

const CUT_SHORT =
  "This link is cut short, so it cannot be opened. Ask its sender for the workspace file.";
const ALTERED = "This link has been altered, so it cannot be opened.";

/** What a fragment sets. One that a script wrote has no view or release, and may have no module. */
export type Link = Workspace | { module?: string; passes: string };

export const isWorkspace = (link: Link): link is Workspace => "release" in link;

/** Without the `#`. Null where the work is too long for a link. */
export function writeFragment(workspace: Workspace): string | null {
  const { view, release, result } = workspace;
  const { module, ...others } = inputOf(workspace);
  const text = `${JSON.stringify({ release, result, view, ...others })}\n${module}`;
  if (text.length > MAX_PACKED_LENGTH) return null;
  const packed = deflateSync(new TextEncoder().encode(text), { level: 9, dictionary });
  const body = `v1.${base64urlnopad.encode(packed)}`;
  const fragment = `${body}.${checksum(body)}`;
  return fragment.length <= MAX_FRAGMENT_LENGTH ? fragment : null;
}

/** A sentence on what may become of a whole link where it is pasted, or "". */
export function troubleWithLength({ length }: string): string {
  if (length <= SLACK_LINK_LENGTH) return "";
  const count = (characters: number) => characters.toLocaleString("en");
  const slack = `Slack splits messages at about ${count(SLACK_LINK_LENGTH)}`;
  const github = `, and GitHub may not show a link of over ${count(GITHUB_LINK_LENGTH)}`;
  return `It has ${count(length)} characters: ${slack}${length > GITHUB_LINK_LENGTH ? github : ""}.`;
}

/** Takes what follows the `#`, and throws a FormatError unless that is a whole link. */
export function readFragment(fragment: string): Link {
  // Percent-encoded, and not a form: `a+b` is a sum.
  const fields = new URLSearchParams(fragment.replaceAll("+", "%2B"));
  const module = fields.get("module");
  const passes = fields.get("passes");
  if (module !== null) return { module, passes: passes ?? "" };
  if (passes !== null) return { passes };

  // A link that ends a sentence takes its punctuation along. The checksum says where it ends.
  const [, version, data = "", sum] =
    /^v(\d+)\.([\w-]+)\.([\da-f]{8})(?![\da-z])/.exec(fragment) ?? [];
  if (/^v\d*(\.[\w-]*(\.[\da-f]{0,7})?)?([^\w%]|%[\dA-F]{2}){0,16}$/.test(fragment)) {
    throw new FormatError(CUT_SHORT);
  }
  if (sum !== checksum(`v${version}.${data}`)) throw new FormatError(ALTERED);
  if (version !== "1") throw new FormatError(`This link needs a later release than ${release}.`);

  const text = unpack(data);
  const end = text.indexOf("\n");
  const header = end < 0 ? undefined : parseJson(text.slice(0, end));
  const workspace = toWorkspace({ ...Object(header), module: text.slice(end + 1) });
  if (!workspace) throw new FormatError(ALTERED);
  return workspace;
}

function unpack(data: string): string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  let bytes = 0;
  const inflate = new Inflate({ dictionary }, (piece, isLast) => {
    bytes += piece.length;
    if (bytes > MAX_INPUT_BYTES) {
      throw new FormatError(`This link holds more than the limit of ${MAX_INPUT_BYTES >> 20} MB.`);
    }
    text += decoder.decode(piece, { stream: !isLast });
  });
  try {
    const packed = base64urlnopad.decode(data);
    for (let from = 0; from < packed.length; from += PIECE_BYTES) {
      const to = from + PIECE_BYTES;
      inflate.push(packed.subarray(from, to), to >= packed.length);
    }
  } catch (error) {
    throw error instanceof FormatError ? error : new FormatError(ALTERED);
  }
  return text;
}
