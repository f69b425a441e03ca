import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";

test("opens on an example in which every pass does something", async ({ app }) => {
  await app.open();
  expect(await app.steps()).toEqual([
    "Whole run",
    "DeadCodeElimination changed",
    "LegalizeOps changed",
    "AnnotateTIROpPattern changed",
    "FuseOps changed",
    "FuseTIR changed",
  ]);
  expect(await app.chosenStep()).toBe("FuseOps changed");
  await expect.poll(() => app.region("Before").textContent()).toContain("cls.matmul");
  await expect.poll(() => app.region("After").textContent()).toContain("cls.fused_matmul_add_relu");
  expect(await app.page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);

  await app.write("Module source", smallModule);
  await expect.poll(() => app.chosenStep()).toBe("Whole run");
});

test("shows one step or the whole run", async ({ app }) => {
  await app.open(smallModule, "DeadCodeElimination()\nNormalize()\nEliminateCommonSubexpr()");
  expect(await app.downloaded("before")).toContain("unused");

  await app.choose("Normalize");
  await expect.poll(() => app.region("After").textContent()).toContain("Normalize: no change");

  await app.page.keyboard.press("ArrowDown");
  expect(await app.downloaded("before")).not.toContain("unused");
  await expect
    .poll(() => app.region("Before").locator(".changed-line").allTextContents())
    .toContainEqual(expect.stringMatching(/again.*R\.add\(x, y\)/));
  expect(await app.region("After").locator(".changed-word").allTextContents()).toContain("total");
});

test("shows what PrintIR printed, for its step and for the whole run", async ({ app }) => {
  await app.open(smallModule, 'PrintIR("first")\nDeadCodeElimination()\nPrintIR("second")');
  const printed = app.page.getByLabel("Printed output");
  expect(await printed.inputValue()).toMatch(/first.*unused.*second/s);
  await app.choose("PrintIR");
  await expect.poll(() => printed.inputValue()).toMatch(/^PrintIR\(second\)/);
  expect(await printed.isVisible()).toBe(true);
  await app.choose("DeadCodeElimination");
  await expect.poll(() => printed.count()).toBe(0);
});

test("reruns as the module is typed", async ({ app }) => {
  await app.open(smallModule, "DeadCodeElimination()");
  await app.write("Module source", smallModule.replaceAll("total", "renamed"));
  await expect.poll(() => app.region("After").textContent()).toContain("renamed");
});

test("copies what it downloads", async ({ app }) => {
  await app.open(smallModule, "DeadCodeElimination()");
  await app.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  for (const side of ["before", "after"] as const) {
    const text = await app.downloaded(side);
    await app.button(`Copy ${side}`).click();
    await expect.poll(() => app.page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  }
});

test("folds unchanged lines, and opens a fold on both sides by keyboard", async ({ app }) => {
  const module = chainModule(12).replace("        return", "        dead = R.nn.relu(v0)\n$&");
  await app.open(module, "DeadCodeElimination()");
  const fold = app.button(/Show \d+ unchanged lines/);
  await expect.poll(() => fold.count()).toBe(2);
  expect(await app.region("Before").textContent()).not.toContain("def main");
  await fold.last().press("Enter");
  await expect.poll(() => fold.count()).toBe(0);
  expect(await app.region("Before").textContent()).toContain("def main");
});

test("keeps lines level deep in a function whose every line wraps differently", async ({ app }) => {
  await app.open(chainModule(400), "LegalizeOps()");
  await app.display("Wrap long lines");
  await app.region("After").getByRole("heading").hover();
  await app.page.mouse.wheel(0, 6000);

  const levels = async (name: "Before" | "After") =>
    app
      .region(name)
      .locator(".cm-line")
      .evaluateAll((lines) =>
        lines
          .map((line) => ({
            name: /v\d+/.exec(line.textContent)?.[0] ?? "",
            top: line.getBoundingClientRect().top,
          }))
          .filter(({ top }) => top > 500 && top < 850),
      );
  await expect
    .poll(async () => {
      const [before, after] = [await levels("Before"), await levels("After")];
      const isDeep = /^v\d{3}$/.test(before[0]?.name);
      return { isDeep, isLevel: JSON.stringify(before) === JSON.stringify(after) };
    })
    .toEqual({ isDeep: true, isLevel: true });

  // The levelling must come to rest, not go on at every frame.
  const framesRequestedDuringOne = () =>
    app.page.evaluate(async () => {
      const request = window.requestAnimationFrame.bind(window);
      let requests = 0;
      window.requestAnimationFrame = (callback) => {
        requests++;
        return request(callback);
      };
      await new Promise((resolve) => request(() => request(resolve)));
      window.requestAnimationFrame = request;
      return requests;
    });
  await expect.poll(framesRequestedDuringOne).toBe(0);
});

test("steps between changes", async ({ app }) => {
  const module = chainModule(120).replace(/ {8}v(10|60) = /g, "        dead$1 = R.nn.relu(v0)\n$&");
  await app.open(module, "DeadCodeElimination()");
  await app.display("Fold unchanged lines");
  const changeInView = () =>
    app
      .region("Before")
      .locator(".changed-line")
      .evaluateAll((lines) =>
        lines
          .filter((line) => Math.abs(line.getBoundingClientRect().top - 200) < 100)
          .map((line) => /\w+/.exec(line.textContent)?.[0]),
      );
  await expect.poll(changeInView).toEqual(["dead10"]);
  await app.button("Next change").click();
  await expect.poll(changeInView).toEqual(["dead60"]);
  await app.button("Previous change").click();
  await expect.poll(changeInView).toEqual(["dead10"]);
});
