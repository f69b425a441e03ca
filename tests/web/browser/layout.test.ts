import type { Locator } from "playwright-core";
import { expect } from "vitest";
import { BUILD_PASSES, chainModule, residualNetwork, smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import { reload } from "./sharing.ts";

async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error(`${locator} is not on screen`);
  return box;
}

const isUncovered = (element: Element) => {
  const { left, top, bottom } = element.getBoundingClientRect();
  return [top + 1, bottom - 1].every((y) =>
    element.contains(document.elementFromPoint(left + 40, y)),
  );
};

test("a network under a whole build gives the panes the window, with every step in view", async ({
  profile,
}) => {
  const app = await profile({ viewport: { width: 1366, height: 768 } });
  await app.open(residualNetwork, BUILD_PASSES);
  for (const isSourceOpen of [false, true]) {
    expect(await app.editor("Module source").isVisible()).toBe(isSourceOpen);
    const { width, height } = await boxOf(app.page.locator(".comparison"));
    expect((width * height) / (1366 * 768)).toBeGreaterThan(0.6);
    for (const side of ["Before", "After"] as const) {
      await expect.poll(async () => (await app.linesInView(side)).length).toBeGreaterThan(20);
    }
    const rows = await app.page.getByRole("treeitem").all();
    expect(await Promise.all(rows.map((row) => row.evaluate(isUncovered)))).toEqual(
      Array(19).fill(true),
    );
    await app.button(/^Module/).click();
  }
});

test("a model's lines scroll sideways together, until wrapping is switched on", async ({ app }) => {
  await app.open(residualNetwork, "LegalizeOps()");
  const offsets = () =>
    app.page
      .locator(".pane :is(.cm-scroller, .scroll-bar)")
      .evaluateAll((all) => all.map(({ scrollLeft }) => scrollLeft));
  await app.page.locator(".after .scroll-bar").evaluate((bar) => bar.scrollTo(100, 0));
  await expect.poll(offsets).toEqual([100, 100, 100, 100]);
  await app.display("Wrap long lines");
  await expect.poll(offsets).toEqual([0, 0, 0, 0]);
});

test("sizes are dragged, remembered, and reset", async ({ app }) => {
  await app.open(smallModule, "LegalizeOps()");
  const sizes = async () => {
    const [module, before] = [await boxOf(app.region("Module")), await boxOf(app.region("Before"))];
    return [module.width, module.height, before.width].map(Math.round);
  };
  const splitters = {
    "Width of the module and passes": [100, 0],
    "Height of the module": [0, 120],
    "Width of Before": [-150, 0],
  };
  const [width, height, before] = await sizes();
  for (const [name, [across, down]] of Object.entries(splitters)) {
    const box = await boxOf(app.page.getByRole("separator", { name }));
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    await app.page.mouse.move(x, y);
    await app.page.mouse.down();
    await app.page.mouse.move(x + across, y + down);
    await app.page.mouse.up();
  }
  const dragged = await sizes();
  expect(dragged).toEqual(
    [width + 100, height + 120, before - 200].map((size) => expect.closeTo(size, -1.1)),
  );
  await reload(app);
  expect(await sizes()).toEqual(dragged);
  for (const name of Object.keys(splitters))
    await app.page.getByRole("separator", { name }).press("Enter");
  expect(await sizes()).toEqual([width, height, before]);
});

test("a module can be pasted without finding the editor first", async ({ app }) => {
  await app.open();
  await app.page.evaluate((text) => navigator.clipboard.writeText(text), smallModule);
  await app.page.keyboard.press("ControlOrMeta+v");
  await expect.poll(() => app.region("Before").textContent()).toContain("again");
  await app.button("Undo").click();
  await expect.poll(() => app.region("Before").textContent()).toContain("R.matmul");
});

/** The controls on screen that a finger would miss, and what makes the page itself scroll. */
const faultsOf = ({ page }: Playground) =>
  page.evaluate(() => {
    const controls =
      "button, a.icon-button, a.text-button, select, summary, [role=treeitem], [role=option], label, input:not([type=checkbox])";
    const small = [...document.querySelectorAll(controls)].flatMap((control) => {
      const { width, height } = control.getBoundingClientRect();
      const isSmall = width > 0 && Math.min(width, height) < 43.5;
      return isSmall ? `${control.ariaLabel ?? control.textContent}: ${width}×${height}` : [];
    });
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = document.documentElement;
    return scrollWidth > clientWidth || scrollHeight > clientHeight
      ? [...small, "it scrolls"]
      : small;
  });

test.for([
  ["a phone", 390, 720],
  ["a phone held sideways", 844, 390],
  ["a tablet", 768, 1024],
] as const)(
  "%s has targets for fingers, and can type while watching After",
  async ([, width, height], { profile }) => {
    const app = await profile({ viewport: { width, height }, hasTouch: true, isMobile: true });
    const tapIfThere = async (name: string) => {
      if (await app.button(name).isVisible()) await app.button(name).tap();
    };
    await app.open(smallModule, "DeadCodeElimination()\nLegalizeOps()");
    expect(await faultsOf(app)).toEqual([]);

    await tapIfThere("Show the passes");
    await app.row("DeadCodeElimination").tap();
    expect(await faultsOf(app)).toEqual([]);
    await app.button("Remove DeadCodeElimination").tap();
    expect(await app.steps()).toEqual(["Whole run", "LegalizeOps changed"]);
    await app.button("Dismiss").tap();

    for (const menu of ["Display", "Outline", "Learn"]) {
      await app.button(menu).tap();
      expect(await faultsOf(app), menu).toEqual([]);
      await app.page.keyboard.press("Escape");
    }

    await tapIfThere("Show the module");
    await app.write("Module source", smallModule.replaceAll("total", "typed"));
    await expect.poll(async () => (await app.linesInView("After")).join()).toContain("typed");

    for (const view of ["Graphs", "Figures", "Check", "Reduce"] as const) {
      await app.show(view);
      expect(await faultsOf(app), view).toEqual([]);
    }
  },
);

test("on a phone the panes are stacked, scroll together, and step from the bar", async ({
  app,
}) => {
  await app.page.setViewportSize({ width: 390, height: 844 });
  await app.open(chainModule(100), "LegalizeOps()");
  const [upper, lower] = [await boxOf(app.region("Before")), await boxOf(app.region("After"))];
  expect(lower).toMatchObject({ x: 0, width: 390, y: expect.closeTo(upper.y + upper.height, 0) });

  await app.region("After").hover();
  await app.page.mouse.wheel(0, 2000);
  await expect
    .poll(async () => {
      const [a, b] = await app.page
        .locator(".pane")
        .evaluateAll((panes) => panes.map((pane) => pane.scrollTop));
      return a > 1500 && Math.abs(a - b) < 2;
    })
    .toBe(true);

  await app.button("Next step").click();
  expect(await app.chosenStep()).toBe("LegalizeOps changed");
});

test("an embed has targets for fingers", async ({ profile }) => {
  const app = await profile({
    viewport: { width: 760, height: 520 },
    hasTouch: true,
    isMobile: true,
  });
  await app.visit("?mode=embed&lesson=building-a-model&part=5");
  await app.page.getByText("Output of the script").tap();
  expect(await faultsOf(app)).toEqual([]);
  for (const control of ["Show the passes", "Show the module", "Display"]) {
    await app.button(control).tap();
    expect(await faultsOf(app), control).toEqual([]);
  }
});

test("an embed hands the wheel on to the page around it", async ({ app }) => {
  await app.visit("?mode=embed&example=FuseTIR");
  const course = new URL("course.html", app.page.url()).href;
  const body = `<iframe src="${app.page.url()}" width="760" height="520"></iframe><p style="height: 3000px">`;
  await app.page
    .context()
    .route(course, (route) => route.fulfill({ contentType: "text/html", body }));
  await app.page.goto(course);
  await app.page.frameLocator("iframe").locator(".after .changed-line").first().waitFor();
  expect(await app.page.evaluate(() => scrollY)).toBe(0);
  await app.page.mouse.move(600, 400);
  const turnWheel = () => app.page.mouse.wheel(0, 600).then(() => app.page.evaluate(() => scrollY));
  await expect.poll(turnWheel, { interval: 700 }).toBeGreaterThan(0);
});
