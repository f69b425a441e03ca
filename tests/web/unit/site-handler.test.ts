import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { siteHandler } from "../../../wasm/cli/site-handler.ts";

const page = "<!doctype html><title>A page</title>";
const site = mkdtempSync(join(tmpdir(), "relax-site-"));
writeFileSync(join(site, "index.html"), page);
const server = createServer(siteHandler(site));

beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => {
  server.close();
  rmSync(site, { recursive: true });
});

/** As bytes, since `fetch` would mend or refuse these requests. */
function ask(target: string, header = "Accept: */*") {
  const socket = connect((server.address() as AddressInfo).port, "127.0.0.1");
  socket.write(
    `GET ${target} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n${header}\r\n\r\n`,
  );
  return text(socket);
}

test.each(["10-5", "-5", "0-0", "5-1e99", "999-", "a-b", "", "0-1,3-4", "1--1"])(
  "the range %j gets the whole file",
  async (range) => {
    const answer = await ask("/", `Range: bytes=${range}`);
    expect(answer).toMatch(/^HTTP\/1.1 200 /);
    expect(answer.endsWith(page)).toBe(true);
  },
);

test.each([
  "/%",
  "/%E0%A4%A",
  "/%00",
  "//[",
  "/../index.html",
  "/__proto__",
  "*",
  "a b",
  "/\u00ff",
])("the URL %j is refused, and the next is served", async (target) => {
  expect(await ask(target)).toMatch(/^HTTP\/1.1 40[04] /);
  expect(await ask("/?%=%")).toContain(page);
});
