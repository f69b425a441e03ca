import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";

/** Whether a changed line starts in the upper part of the panes, clear of their headers. */
const startsInView = (app: Playground, side: "Before" | "After", text: string) =>
  app
    .region(side)
    .locator(".changed-line", { hasText: text })
    .evaluateAll((lines) =>
      lines.some((line) => {
        const panes = line.closest(".comparison")?.getBoundingClientRect().top ?? 0;
        const top = line.getBoundingClientRect().top - panes;
        return top > 32 && top < 200;
      }),
    );

test("opens another module at its first change, in colour", async ({ app }) => {
  await app.open(smallModule, "LegalizeOps()");
  await app.region("After").hover();
  await app.page.mouse.wheel(0, 5000);
  await app.write("Module source", chainModule(300));
  await expect.poll(() => startsInView(app, "Before", "R.add(v0, v0)")).toBe(true);
  const call = app.region("After").locator(".changed-line", { hasText: "(v0, v0)" });
  await expect.poll(() => call.getByText("call_tir", { exact: true }).count()).toBe(1);
});

test("opens a lesson's part at the start of its change", async ({ app }) => {
  await app.page.setViewportSize({ width: 1280, height: 640 });
  await app.visit("?lesson=fusion&mode=present");
  await app.page.keyboard.press("PageDown");
  await app.settled();
  await app.page.keyboard.press("PageDown");
  await expect.poll(() => startsInView(app, "After", "cls.fused_matmul_add_relu")).toBe(true);
});

test("opens with a whole line under the header", async ({ app }) => {
  await app.page.setViewportSize({ width: 1366, height: 768 });
  await app.visit("?lesson=offloading&part=3&mode=present");
  await app.panesAtRest();
  const offset = await app.region("After").evaluate((pane) => {
    const edge = pane.querySelector(".bar")?.getBoundingClientRect().bottom ?? 0;
    const lines = [...pane.querySelectorAll(".cm-line")];
    const below = lines.find((line) => line.getBoundingClientRect().top >= edge) as Element;
    const height = Number.parseFloat(getComputedStyle(below).lineHeight);
    const rows = (below.getBoundingClientRect().top - edge) / height;
    return Math.abs(rows - Math.round(rows)) * height;
  });
  expect(offset).toBeLessThan(2);
});
