import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  dictionary,
  MAX_FRAGMENT_LENGTH,
  readFragment,
  writeFragment,
} from "../../../wasm/src/link/fragment.ts";
import {
  FormatError,
  MAX_INPUT_BYTES,
  readWorkspaceFile,
  writeWorkspaceFile,
} from "../../../wasm/src/link/workspace.ts";
import released from "../links/released.json";
import { chainModule, markup, markupModule } from "../modules.ts";

const work = {
  module: markupModule,
  passes: `PrintIR()\n# ${markup}`,
  view: { step: 1 },
  release: "0.1.0",
  result: "0123abcd",
};

const sha256 = (data: string | Uint8Array) => createHash("sha256").update(data).digest("hex");

/** Follows docs/links.md with Node's zlib, and none of our code. */
function pack(text: string | Buffer, version = 1) {
  const body = `v${version}.${deflateRawSync(text, { dictionary }).toString("base64url")}`;
  return `${body}.${sha256(body).slice(0, 8)}`;
}

test("keeps the dictionary of version 1 frozen", () => {
  expect(sha256(dictionary)).toBe(
    "dd0a6668328e15ceda86a2b7aa5b8c0ca23ed1a3207bfd68c07c88c6c52e0776",
  );
});

// People hold links like these. Add to the file, but never change or regenerate an entry.
test.for(released.links)("opens the released link of $about", ({ fragment, holds }) => {
  expect(readFragment(fragment)).toEqual(holds);
});

test("opens the released workspace file", () => {
  const text = readFileSync(new URL("../links/v1.relax.json", import.meta.url), "utf8");
  expect(readWorkspaceFile(text)).toEqual(released.links[0]?.holds);
});

test.for([work, { ...work, module: "" }, { ...work, module: chainModule(6000).slice(0, 150_000) }])(
  "reads back what it writes (%#)",
  (workspace) => {
    expect(readFragment(writeFragment(workspace) ?? "")).toEqual(workspace);
    expect(readWorkspaceFile(writeWorkspaceFile(workspace))).toEqual(workspace);
  },
);

test("agrees with zlib in both directions, and passes over later fields", () => {
  const { module, ...header } = work;
  expect(readFragment(pack(`${JSON.stringify({ ...header, later: 1 })}\n${module}`))).toEqual(work);
  const data = Buffer.from(writeFragment(work)?.split(".")[1] ?? "", "base64url");
  expect(inflateRawSync(data, { dictionary }).toString().endsWith(`}\n${module}`)).toBe(true);
});

test("refuses every cut and every changed character", () => {
  const fragment = writeFragment(work) ?? "";
  for (let i = 1; i < fragment.length; i++) {
    expect(() => readFragment(fragment.slice(0, i))).toThrow("cut short");
    const changed =
      fragment.slice(0, i) + (fragment[i] === "2" ? "3" : "2") + fragment.slice(i + 1);
    expect(() => readFragment(changed)).toThrow(FormatError);
  }
});

test.for([".", ")", ").", "),then", "%3E", "%22", "|see", "%E3%80%82", "_", "**"])(
  "passes over %s after a link, and not over a cut before it",
  (ending) => {
    const fragment = writeFragment(work) ?? "";
    expect(readFragment(fragment + ending)).toEqual(work);
    expect(() => readFragment(fragment.slice(0, -1) + ending)).toThrow(FormatError);
  },
);

test("refuses a sound wrapping around something else", () => {
  for (const text of ["", "{}\n", "null\n", '{"passes":1,"release":""}\n', Buffer.of(255)]) {
    expect(() => readFragment(pack(text))).toThrow("altered");
  }
  expect(() => readWorkspaceFile('{"module":"","passes":"","release":""}')).toThrow("damaged");
});

test("asks for a later release to read a later version", () => {
  expect(() => readFragment(pack("", 2))).toThrow("later release");
  expect(() => readWorkspaceFile('{"format":"relax-playground","version":2}')).toThrow("later");
});

test("stops unpacking at the input limit", () => {
  // The byte that is not UTF-8 would give another message, were it reached.
  const text = Buffer.concat([Buffer.alloc(MAX_INPUT_BYTES + 2 ** 23, "#"), Buffer.of(255)]);
  expect(() => readFragment(pack(text))).toThrow("limit of 64 MB");
});

test("unpacks a link that holds the input limit, and not a byte more", () => {
  const header = '{"passes":"","release":"1"}\n';
  const holding = (bytes: number) => pack(Buffer.from(header.padEnd(bytes, "#")));
  const link = readFragment(holding(MAX_INPUT_BYTES));
  expect(link.module?.length).toBe(MAX_INPUT_BYTES - header.length);
  expect(() => readFragment(holding(MAX_INPUT_BYTES + 1))).toThrow("limit of 64 MB");
});

test("makes links up to the limit on their length", () => {
  // Two hexadecimal digits pack into a little more than a byte, and three bytes are four letters.
  const digits = createHash("shake256", { outputLength: 24_000 }).digest("hex");
  const linkTo = (length: number) => writeFragment({ ...work, module: digits.slice(0, length) });
  let length = 40_000;
  while (linkTo(length + 100) !== null) length += 100;
  expect(linkTo(length)?.length).toBeGreaterThan(MAX_FRAGMENT_LENGTH - 100);
  expect(linkTo(length)?.length).toBeLessThanOrEqual(MAX_FRAGMENT_LENGTH);
});

test("makes no link of what is too long for one", () => {
  expect(writeFragment({ ...work, module: randomBytes(30_000).toString("hex") })).toBeNull();
});

test("takes no free text as a release or a result, and no file without its version", () => {
  const read = (change: object) =>
    readWorkspaceFile(JSON.stringify({ ...JSON.parse(writeWorkspaceFile(work)), ...change }));
  expect(read({ release: "1.0.0-rc.1+a" }).release).toBe("1.0.0-rc.1+a");
  expect(read({ result: "see elsewhere" }).result).toBeUndefined();
  for (const release of ["", "see elsewhere", "\x1b[2J", "1".repeat(33)]) {
    expect(() => read({ release })).toThrow("damaged");
  }
  for (const version of [undefined, 0, "1"]) expect(() => read({ version })).toThrow("damaged");
});

test("keeps a plus sign in a script's link", () => {
  expect(readFragment("module=a+b%20%2B%20c")).toEqual({ module: "a+b + c", passes: "" });
});
