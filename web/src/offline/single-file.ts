// The whole product as one HTML file. The build and "Save as HTML" both write it with this.

import { sha256 } from "@noble/hashes/sha2.js";
import { base64 } from "@scure/base";
import {
  FormatError,
  parseJson,
  release,
  toWorkspace,
  type Workspace,
} from "../../../wasm/src/link/workspace.ts";

export interface Parts {
  script: string;
  style: string;
  icon: string;
  worker: string;
  /** In base64. */
  wasm: string;
}

/** What the file's own script reads from it. */
export interface Packed extends Pick<Parts, "worker" | "wasm"> {
  version: 1;
  workspace: Workspace | null;
}

/** A site has its script in pieces, and beside the first piece all of them in one. */
export const wholeScriptOf = (firstPiece: string) => firstPiece.replace(/\.js$/, ".whole.js");

type Sources = Record<"script" | "style" | "worker" | "files", string>;

export const contentSecurityPolicy = (from: Sources) =>
  [
    "default-src 'none'",
    `script-src ${from.script} 'wasm-unsafe-eval'`,
    `worker-src ${from.worker}`,
    `connect-src ${from.files}`,
    "img-src 'self' data:",
    `style-src ${from.style}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");

/** As a policy and an `integrity` attribute both spell it. */
export const integrityOf = (bytes: Uint8Array) => `sha256-${base64.encode(sha256(bytes))}`;

const hashSource = (text: string) => `'${integrityOf(new TextEncoder().encode(text))}'`;

export function writeSingleFile(parts: Parts, workspace: Workspace | null): string {
  // Inside a <script>, only these two can end it early or keep it from ending.
  const script = parts.script.replace(/<(?=\/script|!--)/gi, "\\x3C");
  const packed: Packed = { version: 1, workspace, worker: parts.worker, wasm: parts.wasm };
  const policy = contentSecurityPolicy({
    script: hashSource(script),
    style: hashSource(parts.style),
    worker: "blob:",
    files: "data:",
  });
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Relax Playground</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(parts.icon)}">
<style id="style">${parts.style}</style>
<script type="application/json" id="packed">${JSON.stringify(packed).replaceAll("<", "\\u003c")}</script>
<script type="module" id="script">${script}</script>
</head>
<body><noscript>Relax Playground runs in your browser, so it needs JavaScript.</noscript></body>
</html>
`;
}

/** The work in a file that any release wrote. Undefined where the text is no such file. */
export function readSingleFile(text: string): Workspace | undefined {
  if (!/^<!doctype html>/i.test(text)) return undefined;
  const json = /<script type="application\/json" id="packed">([^<]*)/.exec(text)?.[1];
  if (json === undefined) return undefined;
  const packed = Object(parseJson(json));
  if (packed.version > 1) throw new FormatError(`It needs a later release than ${release}.`);
  const workspace = toWorkspace(packed.workspace);
  if (!workspace) throw new FormatError("It holds no work, or is damaged.");
  return workspace;
}
