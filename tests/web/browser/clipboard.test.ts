import { expect } from "vitest";
import { spellings } from "../../tvm/spellings.ts";
import { script } from "../modules.ts";
import { test } from "./playground.ts";
import { copied } from "./sharing.ts";

/** Safari's rule: a write must start while the click is being handled. */
const ONLY_IN_A_CLICK = `for (const name of ["write", "writeText"]) {
  const original = Clipboard.prototype[name];
  Clipboard.prototype[name] = function (content) {
    const isAllowed = content === "" || window.event?.type === "click";
    return isAllowed ? original.call(this, content) : Promise.reject(new DOMException("", "NotAllowedError"));
  };
}`;

const CHOICES = [
  ["Copy link", "#v1."],
  ["Copy as Markdown", "```diff"],
  ["Copy as Python", "relax.transform.LegalizeOps()"],
  ["Copy as command", "relax-opt --"],
];

test("starts each write within its click", async ({ app }) => {
  await app.page.addInitScript(ONLY_IN_A_CLICK);
  await app.open(script(""), "LegalizeOps()");
  for (const [choice, text] of CHOICES) expect(await copied(app, choice)).toContain(text);
});

test.for([
  ["is none", "delete Navigator.prototype.clipboard; delete window.ClipboardItem"],
  ["refuses", "Clipboard.prototype.write = Clipboard.prototype.writeText = () => Promise.reject()"],
])("shows the text, selected, where the clipboard %s", async ([, setUp], { app }) => {
  await app.page.addInitScript(setUp);
  await app.open(script(""), "LegalizeOps()");
  const field = app.page.getByRole("dialog").getByRole("textbox", { name: "Text to copy" });
  for (const [choice, text] of CHOICES) {
    if (choice !== "Copy link") await app.button("Share").click();
    await app.button(new RegExp(`^${choice}`)).click();
    const whole = await field.inputValue();
    expect(whole).toContain(text);
    expect(await app.page.evaluate(() => getSelection()?.toString())).toBe(whole);
    await app.page.keyboard.press("Escape");
    await field.waitFor({ state: "detached" });
  }
  expect(await app.notice()).not.toContain("Copied");
});

test("gives Safari its own spelling of each user-select", async ({ app }) => {
  await app.open();
  const address = await app.page
    .locator("link[rel=stylesheet]")
    .evaluate((e) => (e as HTMLLinkElement).href);
  const styles = await (await app.page.request.get(address)).text();
  const values = (pattern: RegExp) => [...styles.matchAll(pattern)].map(([, value]) => value);
  expect(values(/[;{]user-select:(\w+)/g)).toContain("none");
  expect(values(/-webkit-user-select:(\w+)/g)).toEqual(values(/[;{]user-select:(\w+)/g));
});

test("copies Python from what ran, and points to what it lacks", async ({ app }) => {
  await app.open(spellings["without-metadata"].module, "    zero_pipeline()");
  const python = await copied(app, "Copy as Python");
  expect(python).toMatch(
    /^# For Apache TVM 0.25.*\n#\n# NOTE: The module came without its metadata/,
  );
  expect(python).toMatch(/^mod = relax.transform.FuseTIR\(\)\(mod\)$/m);
  await expect.poll(() => app.notice()).toContain("Read the notes at its top");

  await app.write("Module source", 'print("not a module")');
  await app.settled();
  await app.button("Share").click();
  await app.button(/^Copy as Python/).click();
  await expect.poll(() => app.notice()).toContain("mend the error first");
  expect(await app.page.evaluate(() => navigator.clipboard.readText())).toBe(python);
});

test("copies an array of tvm.nd.array as NumPy's", async ({ app }) => {
  await app.open(spellings["nd-array"].module, spellings["nd-array"].passes);
  const python = await copied(app, "Copy as Python");
  expect(python).toMatch(/^import numpy as np$.*params=\{"y": np.full\(\(2, 3\), 1.0/ms);
  expect(python).not.toContain("tvm.nd");
});

test("copies a function with type parameters in a form that TVM 0.27 reads", async ({ app }) => {
  await app.open(spellings["type-parameters"].module, "LegalizeOps()");
  const python = await copied(app, "Copy as Python");
  expect(python).toMatch(/^# For Apache TVM 0.27.*^from typing import TypeVar$/ms);
  expect(python).toMatch(/from_source\(.*^n = TypeVar\("n"\).*def main\(x/ms);
});
