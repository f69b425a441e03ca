import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";

test("hides unchanged steps, but not the chosen one", async ({ app }) => {
  await app.open(smallModule, "Normalize()\nDeadCodeElimination()\nFoldConstant()");
  await app.page.getByRole("radio", { name: /FoldConstant/ }).check();
  await app.button("Hide unchanged steps").click();
  const changed = ["Whole run", "DeadCodeElimination changed"];
  expect(await app.steps()).toEqual([...changed, "FoldConstant unchanged"]);
  await app.page.getByRole("radio", { name: "Whole run" }).check();
  expect(await app.steps()).toEqual(changed);
});

test("shows one function without its types, and still downloads the whole", async ({ app }) => {
  await app.open(smallModule, "LegalizeOps()");
  const whole = await app.downloaded("after");
  await app.page.getByLabel("Function", { exact: true }).selectOption("relu");
  await app.button("Hide type annotations").click();
  await expect
    .poll(() => app.page.getByLabel("Module after").textContent())
    .toContain("def relu(x, compute):");
  expect(await app.page.getByLabel("Module after").textContent()).not.toContain("def m");
  expect(await app.region("Before").textContent()).toContain("no such function here");
  expect(await app.downloaded("after")).toBe(whole);
});

test("explains operators and passes on hover", async ({ app }) => {
  await app.open(smallModule, "FuseOps()");
  await app.button("Text").click();
  for (const [editor, word, help] of [
    ["Module source", "relu", /^R\.nn\.relu\(\w+\)\w/],
    ["Pipeline text", "FuseOps", /^FuseOps\(fuse_opt_level=-1\)Groups/],
    ["Module after", "multiply", /^R\.multiply\(\w+, \w+\)\w/],
  ] as const) {
    await app.page.getByLabel(editor).getByText(word).first().hover();
    await expect
      .poll(() => app.page.locator(".help").allTextContents())
      .toEqual([expect.stringMatching(help)]);
  }
});

test("completes operators and passes", async ({ app }) => {
  await app.open(smallModule);
  await app.button("Text").click();
  for (const [editor, typed, name] of [
    ["Module source", "y = R.softm", "R.nn.softmax"],
    ["Pipeline text", "relax.transform.Legal", "LegalizeOps"],
  ] as const) {
    await app.editor(editor).press("ControlOrMeta+a");
    await app.page.keyboard.type(typed);
    await app.page.getByRole("option", { name, exact: true }).click();
    expect(await app.lines(editor)).toEqual([typed.replace(/R\.softm|Legal/, name)]);
  }
});

test("follows the system's theme until one is chosen, and remembers that", async ({ app }) => {
  const background = () => app.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await app.page.emulateMedia({ colorScheme: "dark" });
  await app.open();
  expect(await background()).toBe("rgb(22, 24, 29)");
  await app.button(/Switch to light/).click();
  await app.page.reload();
  await app.settled();
  expect(await background()).toBe("rgb(255, 255, 255)");
});

test("stacks the panes on a phone, and scrolls them together", async ({ app }) => {
  await app.page.setViewportSize({ width: 390, height: 844 });
  await app.open(chainModule(100), "LegalizeOps()");
  const [before, after] = [app.region("Before"), app.region("After")];
  const [upper, lower] = [await before.boundingBox(), await after.boundingBox()];
  const seam = upper ? upper.y + upper.height : Number.NaN;
  expect(lower).toMatchObject({ x: 0, width: 390, y: expect.closeTo(seam, 0) });

  await after.hover();
  await app.page.mouse.wheel(0, 2000);
  await expect
    .poll(async () => {
      const [a, b] = await app.page
        .locator(".pane")
        .evaluateAll((panes) => panes.map((pane) => pane.scrollTop));
      return a > 1500 && Math.abs(a - b) < 2;
    })
    .toBe(true);
});
