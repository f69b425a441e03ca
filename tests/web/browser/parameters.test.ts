// The addresses that course pages and scripts have written. Add to these, and never take away.

import { expect } from "vitest";
import { writeFragment } from "../../../wasm/src/link/fragment.ts";
import { smallModule } from "../modules.ts";
import { test } from "./playground.ts";
import { expectStored, workOf } from "./sharing.ts";

test.for<[string, object]>([
  ["#module=a%20b&passes=C()", { module: "a b", passes: "C()" }],
  ["#passes=C()", { module: expect.stringContaining("R.matmul"), passes: "C()" }],
])("opens %s", async ([address, expected], { app }) => {
  await app.visit(address);
  expect(await workOf(app)).toMatchObject(expected);
});

test("takes a lesson, an example, a mode and a theme", async ({ app }) => {
  const { page } = app;
  const has = (role: "button" | "heading", name: string) =>
    page.getByRole(role, { name, exact: true }).isVisible();
  const theme = () => page.locator("html").getAttribute("data-theme");
  await app.visit("?lesson=fusion&mode=edit&theme=dark");
  expect([await has("heading", "Fusion"), await has("button", "Share")]).toEqual([true, true]);
  expect(await theme()).toBe("dark");
  await app.visit("?example=FuseOps&mode=present&theme=light");
  expect([await has("heading", "FuseOps"), await has("button", "Share")]).toEqual([true, false]);
  expect(await theme()).toBe("light");
  await app.visit("?mode=embed");
  expect(await has("button", "Open in a new tab")).toBe(true);
});

test("is embedded by its query alone", async ({ app }) => {
  const view = { mode: "embed" };
  await app.visit(`#${writeFragment({ module: "", passes: "", view, release: "1" })}`);
  await app.write("Module source", smallModule);
  await expectStored(app, smallModule);
});
