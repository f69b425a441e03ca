import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";

const UNDERLINE = ".cm-lintRange-error";

test("underlines an error in the module and keeps the last good result", async ({ app }) => {
  await app.open(smallModule, "DeadCodeElimination()\nLegalizeOps()");
  const good = await app.downloaded("after");
  await app.write("Module source", smallModule.replace("relu(x)", "relu(missing)"));
  expect(await app.alert()).toContain("The module has an error. Showing the last good result.");
  expect(await app.region("Module").locator(UNDERLINE).allTextContents()).toEqual(["missing"]);
  expect(await app.downloaded("after")).toBe(good);

  await app.choose("DeadCodeElimination");
  expect(await app.downloaded("after")).toContain("R.multiply");

  await app.button(/^8:\d+ error/).click();
  await expect.poll(() => app.page.evaluate(() => String(getSelection()))).toBe("missing");
  await app.page.keyboard.insertText("y");
  await expect.poll(() => app.page.getByRole("alert").count()).toBe(0);
  expect(await app.page.locator(UNDERLINE).count()).toBe(0);
});

test("leads from an unknown pass in the list to its place in the text", async ({ app }) => {
  await app.open(smallModule, "Normalize()\r\nFuseOp()");
  expect(await app.region("Passes").textContent()).toContain("did you mean FuseOps?");
  expect(await app.page.locator(".has-error .row-name").textContent()).toBe("FuseOp()");
  await app.button("Go to line 2").click();
  await expect
    .poll(() => app.region("Passes").locator(UNDERLINE).first().textContent())
    .toMatch(/^FuseOp/);
});

test("shows a pipeline with a syntax error as text", async ({ app }) => {
  await app.open(smallModule, "FuseOps(");
  expect(await app.alert()).toContain("The pipeline has an error.");
  expect(await app.editor("Pipeline text").isVisible()).toBe(true);
  expect(await app.button("List").isDisabled()).toBe(true);
});

test("shows the steps before one that fails", async ({ app }) => {
  const failing = 'ApplyPassToFunction(Normalize(), "absent", True)';
  await app.open(smallModule, `DeadCodeElimination()\n${failing}\nLegalizeOps()`);
  expect((await app.steps()).slice(1)).toEqual([
    "DeadCodeElimination changed",
    "ApplyPassToFunction failed",
    "LegalizeOps skipped",
  ]);
  expect(await app.alert()).toContain("ApplyPassToFunction failed");
  expect(await app.downloaded("after")).not.toContain("unused");

  const caption = () => app.region("After").locator(".caption").textContent();
  const notice = () => app.page.locator(".step-notice").textContent();
  expect(await caption()).toBe("1 pass, until ApplyPassToFunction failed");
  await app.choose("ApplyPassToFunction");
  expect([await caption(), await notice()]).toEqual([
    "ApplyPassToFunction: failed",
    expect.stringContaining('"absent"'),
  ]);
  await app.choose("LegalizeOps");
  expect([await caption(), await notice()]).toEqual([
    "LegalizeOps: skipped",
    expect.stringContaining("since ApplyPassToFunction failed"),
  ]);
});

test("says that a PassContext has skipped a step", async ({ app }) => {
  await app.open(
    smallModule,
    'with PassContext(disabled_pass=["FuseOps"]):\n    get_pipeline("zero")',
  );
  await app.choose("FuseOps");
  expect(await app.region("After").locator(".caption").textContent()).toBe("FuseOps: skipped");
  expect(await app.page.locator(".step-notice").textContent()).toContain("switched off");
});

test("an error leaves the line that is being typed in sight", async ({ app }) => {
  await app.open(chainModule(60));
  await app.editor("Module source").press("ControlOrMeta+End");
  await app.page.keyboard.press("ArrowLeft");
  await app.page.keyboard.type(" + R.nn.softmux(v0)");
  await app.region("Module").getByText("did you mean").waitFor();
  const line = app.region("Module").locator(".cm-line", { hasText: "softmux" });
  const isSeen = (own: Element) => {
    const { left, bottom } = own.getBoundingClientRect();
    return own.contains(document.elementFromPoint(left + 20, bottom - 4));
  };
  await expect.poll(() => line.evaluate(isSeen)).toBe(true);
});

test("undoes a dropped file by button or by key", async ({ app }) => {
  await app.open(smallModule);
  const original = await app.lines("Module source");
  const undos = [
    () => app.button("Undo").click(),
    () => app.editor("Module source").press("ControlOrMeta+z"),
  ];
  for (const undo of undos) {
    await app.drop("other.py", smallModule.replaceAll("total", "dropped"));
    await expect.poll(() => app.region("After").textContent()).toContain("dropped");
    await undo();
    await expect.poll(() => app.lines("Module source")).toEqual(original);
    await expect.poll(() => app.region("After").textContent()).toContain("total");
  }
});

test("refuses a file over the limit", async ({ app }) => {
  await app.open(smallModule);
  await app.drop("huge.py", "#", 65 * 2 ** 20);
  await expect.poll(() => app.notice()).toContain("huge.py is 65 MB; the limit is 64 MB.");
  expect(await app.lines("Module source")).toContain("        return out");
});

test("undoes a link that replaced the work", async ({ app }) => {
  await app.open(smallModule, "Normalize()");
  await app.page.evaluate(() => location.assign("#passes=LegalizeOps"));
  await expect.poll(() => app.steps()).toContain("LegalizeOps changed");
  await app.button("Undo").click();
  expect(await app.steps()).toContain("Normalize unchanged");
});

test("keeps markup in the user's text as text", async ({ app }) => {
  const markup = "</script><img id=injected>";
  await app.open(`# ${markup}\n${smallModule}`, `PrintIR("${markup}")`);
  await app.drop(markup, `# ${markup}\n${smallModule}`);
  await expect.poll(() => app.notice()).toContain(markup);
  expect(await app.page.getByRole("tree", { name: "Steps" }).textContent()).toContain(markup);
  expect(await app.page.locator("#injected").count()).toBe(0);
});
