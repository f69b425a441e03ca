import { expect } from "vitest";
import { denseLayer, matmulRelu } from "../modules.ts";
import { seriousFindings } from "./axe.ts";
import { test } from "./playground.ts";

const TILE = `sch = Schedule(mod)
i, j, k = sch.get_loops("C")
j_0, j_1 = sch.split(j, [None, 4])
sch.reorder(j_0, i)
`;

test("each primitive is a step, with lineage and a figure of its order", async ({ app }) => {
  await app.open(matmulRelu(), TILE);
  expect((await app.steps()).slice(1)).toEqual([
    "sch = Schedule(mod)",
    'i, j, k = sch.get_loops("C")',
    "split changed",
    "reorder changed",
  ]);
  expect(await app.row("split").textContent()).toContain("(j, [None, 4]) → j_0, j_1");
  await app.choose("reorder");
  await app.page.getByRole("img", { name: /^After: .*C\[0, 3\], C\[1, 0\]/ }).waitFor();
  await app.page.getByRole("img", { name: /^Before: .*C\[0, 3\], C\[0, 4\]/ }).waitFor();
  await app.region("Module").locator(".cm-line", { hasText: "A[vi, vk]" }).click();
  await app.page.getByText("From line 7: 1 place before, 1 after").waitFor();
  await app.region("After").locator(".lit-line", { hasText: "j_0 * 4 + j_1" }).waitFor();
  expect(await seriousFindings(app.page)).toEqual([]);
});

test("a loop offers its primitives, and the keyboard writes one into the pipeline", async ({
  app,
}) => {
  await app.open(denseLayer, "LegalizeOps()\n");
  await app.region("After").locator(".cm-line", { hasText: "for i0, i1, k" }).click();
  await app.button("loop k").waitFor();
  const focused = () => app.page.evaluate(() => document.activeElement?.ariaLabel);
  for (let tabs = 0; tabs < 6 && (await focused()) !== "loop k"; tabs++)
    await app.page.keyboard.press("Tab");
  await app.page.keyboard.press("Enter");
  const refused = app.page.getByRole("button", { name: /^parallel\(k\) Refused/ });
  expect(await refused.getAttribute("aria-disabled")).toBe("true");
  expect(await seriousFindings(app.page)).toEqual([]);
  for (const key of ["Tab", "Enter"]) await app.page.keyboard.press(key);
  await expect.poll(() => app.chosenStep()).toBe("split changed");
  expect(await app.pipelineLines()).toEqual([
    "LegalizeOps()",
    "sch = Schedule(mod)",
    'sch.work_on("matmul")',
    'i0, i1, k = sch.get_loops("matmul")',
    "k_0, k_1 = sch.split(k, [None, 4])",
  ]);
});

test("a refusal marks the call, and the block at fault in the module", async ({ app }) => {
  await app.open(matmulRelu(), `${TILE}sch.parallel(k)\n`);
  expect((await app.steps()).at(-1)).toBe("parallel failed");
  await app.region("Module").locator(".cm-lintRange").first().waitFor();
  await app.button("Text").click();
  const underlined = app.editor("Pipeline text").locator(".cm-lintRange-error");
  await expect
    .poll(async () => (await underlined.allTextContents()).join(""))
    .toBe("sch.parallel(k)");
});

test("the picker gives rules a target, and their step opens into primitives", async ({ app }) => {
  await app.open(denseLayer, "LegalizeOps()\n");
  await app.page.getByLabel("Add a pass").fill("ApplyDefaultSchedule");
  await app.page.keyboard.press("Enter");
  await expect.poll(async () => (await app.steps()).at(-1)).toBe("ApplyDefaultSchedule changed");
  await app.choose("ApplyDefaultSchedule");
  await app.button("Open into primitives").click();
  await app.button(/^relu Scheduled by .*Fallback/).click();
  await expect.poll(() => app.steps()).toContain("bind changed");
  expect(await app.steps()).toContain("ApplyDefaultSchedule off");
});
