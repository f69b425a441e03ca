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

/** More text is not worth the wait for deflate to find that it does not fit. */
const MAX_PACKED_LENGTH = 2 ** 21;

/** Deflate grows at most 1,032-fold, so one piece overshoots the limit by 4 MB at most. */
const PIECE_BYTES = 4096;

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

/** Takes what follows the `#`, and throws a FormatError unless that is a whole link. */
export function readFragment(fragment: string): Link {
  // Percent-encoded, and not a form: `a+b` is a sum.
  const fields = new URLSearchParams(fragment.replaceAll("+", "%2B"));
  const module = fields.get("module");
  const passes = fields.get("passes");
  if (module !== null) return { module, passes: passes ?? "" };
  if (passes !== null) return { passes };

  if (/^v\d*(\.[\w-]*(\.[\da-f]{0,7})?)?$/.test(fragment)) {
    throw new FormatError("This link is cut short, so it cannot be opened.");
  }
  const [, version, data = "", sum] = /^v(\d+)\.([\w-]+)\.([\da-f]{8})$/.exec(fragment) ?? [];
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
