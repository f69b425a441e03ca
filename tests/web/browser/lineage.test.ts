import { expect } from "vitest";
import { residualBlock } from "../modules.ts";
import { seriousFindings } from "./axe.ts";
import { test } from "./playground.ts";

const FUSE = "LegalizeOps()\nAnnotateTIROpPattern()\nFuseOps()\nFuseTIR()\n";

test("a convolution is followed from the source into its fused kernel, and back", async ({
  app,
}) => {
  await app.open(residualBlock, FUSE);
  const lit = (name: "Module" | "Before" | "After") => app.region(name).locator(".lit-line");
  const bar = app.page.getByRole("region", { name: "Lineage" });
  const goesTo = async (step: string) => {
    await app.button("Where did this change?").click();
    await expect.poll(() => app.region("After").locator(".caption").textContent()).toBe(step);
    await bar.getByText("From line 8:").waitFor();
  };

  await app.region("Module").locator(".cm-line", { hasText: "conv2 = " }).click();
  await bar.getByText("From line 8: 1 place before, 3 after").waitFor();
  await lit("Before").filter({ hasText: "R.nn.conv2d(act1, w2" }).waitFor();
  await lit("After").filter({ hasText: "cls.fused_conv2d_add_relu" }).waitFor();

  await goesTo("LegalizeOps");
  await goesTo("FuseOps");
  await goesTo("FuseTIR");
  await app.button("Previous place").click();
  await lit("After").filter({ hasText: "w2[v_ff, v_rc, v_ry, v_rx])" }).waitFor();
  await bar.getByText("2 of 3, in fused_conv2d_add_relu").waitFor();
  expect(await lit("After").filter({ hasText: "w1[" }).count()).toBe(0);
  expect(await seriousFindings(app.page)).toEqual([]);
  await app.button("Where did this change?").click();
  await expect.poll(() => app.notice()).toContain("No later step");

  await app.region("After").locator(".cm-line", { hasText: 'T.sblock("T_add")' }).click();
  await expect
    .poll(async () => (await lit("Module").allTextContents()).map((line) => line.trim()))
    .toEqual(["total = R.add(conv2, x)"]);

  await app.button("Next place").click();
  await app.button("Next place").click();
  const call = lit("After").filter({ hasText: "cls.fused_conv2d_add_relu" });
  await call.getByText("call_tir", { exact: true }).click();
  // The name is no element of its own, so the cursor goes to it from the start of its line.
  await app.page.keyboard.press("Home");
  for (const _ of "gv = R.call_tir(cls.f") await app.page.keyboard.press("ArrowRight");
  await app.page.keyboard.press("F12");
  await expect
    .poll(() =>
      app.page.evaluate(
        () => getSelection()?.anchorNode?.parentElement?.closest(".cm-line")?.textContent,
      ),
    )
    .toContain("def fused_conv2d_add_relu(");

  await app.button("Clear the selection").click();
  // The pipeline's text goes on lighting the chosen step's call.
  for (const name of ["Module", "Before", "After"] as const) {
    await expect.poll(() => lit(name).count()).toBe(0);
  }
});

test("a step opens where both panes are lit, and Escape clears that before it ends presenting", async ({
  app,
}) => {
  // A new function is printed after `forward`, far below the call that it replaces.
  await app.open(residualBlock.replace("def main", "def forward"), FUSE);
  await app.region("Module").locator(".cm-line", { hasText: "conv1 = " }).click();
  const bar = app.page.getByRole("region", { name: "Lineage" });
  await bar.getByText("From line 6:").waitFor();
  await app.button("Present").click();
  await app.button("FuseOps changed").click();
  const isInSight = (name: "Before" | "After", hasText: string) =>
    app
      .region(name)
      .locator(".lit-line", { hasText })
      .evaluateAll((lines) =>
        lines.some((line) => {
          const { top } = line.getBoundingClientRect();
          return top > 0 && top < innerHeight / 2;
        }),
      );
  await expect.poll(() => isInSight("After", "cls.fused_conv2d_relu(")).toBe(true);
  expect(await isInSight("Before", "conv1 = ")).toBe(true);

  await app.page.keyboard.press("Escape");
  await bar.waitFor({ state: "detached" });
  expect(await app.region("Module").isVisible()).toBe(false);
  await app.page.keyboard.press("Escape");
  await app.region("Module").waitFor();
});

test("text and graph share a selection, on a dark and narrow screen too", async ({ profile }) => {
  const app = await profile({ colorScheme: "dark", viewport: { width: 390, height: 800 } });
  const litSource = async () =>
    (await app.region("Module").locator(".lit-line").allTextContents()).map((line) => line.trim());
  await app.open(residualBlock, FUSE);
  await app.button("Show the module").click();
  await app.region("Module").locator(".cm-line", { hasText: "conv2 = " }).click();
  const bar = app.page.getByRole("region", { name: "Lineage" });
  await bar.getByText("From line 8:").waitFor();
  const { x = 0, y = 0, width = 0, height = 0 } = (await bar.boundingBox()) ?? {};
  expect([x + width <= 390, y + height <= 800]).toEqual([true, true]);
  expect(await seriousFindings(app.page)).toEqual([]);

  await app.show("Graphs");
  const ringed = app.region("Before").getByRole("option", { selected: true });
  expect(await ringed.locator("title").textContent()).toContain("conv2 = nn.conv2d");
  await app.region("Before").getByRole("option").filter({ hasText: "total = add" }).click();
  await expect.poll(litSource).toEqual(["total = R.add(conv2, x)"]);
  expect(await seriousFindings(app.page)).toEqual([]);

  await app.button("Show the module").click();
  await app.show("Diff");
  await app.region("Before").locator(".lit-line", { hasText: "R.add(conv2, x)" }).waitFor();
});

const deadCode = `@R.function
def main(x: R.Tensor((4,), "float32"), u: R.Tensor(dtype="float32", ndim=1)):
    k = T.int64()
    unused = R.match_cast(u, R.Tensor((k,), "float32"))
${Array.from({ length: 12 }, (_, n) => `    a${n} = R.exp(${n === 0 ? "x" : `a${n - 1}`})`).join("\n")}
    dead = R.abs(x)
    return a11
`;

test("a step's notes are closed until asked for, and then stand at their lines", async ({
  app,
}) => {
  await app.open(deadCode, "Normalize()\nDeadCodeElimination()");
  const noted = app.region("Before").locator("[data-note]");
  expect(await app.row("DeadCodeElimination").locator(".note-count").textContent()).toBe("1");
  await app.button("Notes: 2").click();
  await app.button("DeadCodeElimination: 1 note").click();
  // Its line would be folded away.
  expect(await noted.getAttribute("data-note")).toContain("unused is unused but stays");
  expect(await noted.textContent()).toContain("R.match_cast(u");

  await app.button("Close the notes").click();
  await expect.poll(() => noted.count()).toBe(0);
  expect(await app.page.locator("body").textContent()).not.toContain("but stays");
  await app.region("Before").locator(".has-note").click();
  await noted.waitFor();
});

test("renumbered variables can be left unmarked", async ({ app }) => {
  const chain = (first: number) => `@R.function
def main(x: R.Tensor((4,), "float32")):
    lv${first} = R.exp(x)
    lv${first + 1} = R.tanh(lv${first})
    return lv${first + 1}
`;
  await app.open(chain(1), "Normalize()");
  await app.button("Compare").click();
  await app.button(/^Two modules/).click();
  await app.page.getByLabel("Source of the second").press("ControlOrMeta+a");
  await app.page.keyboard.insertText(chain(2));
  const marked = () => app.region("After").locator(".changed-line").count();
  await expect.poll(marked).toBe(3);
  await app.display("Ignore renumbering and moves");
  await expect.poll(marked).toBe(0);
});

test("a note that TVM differs is marked in the rail, on Notes and in the drawer", async ({
  app,
}) => {
  const module = `@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((4,), "float32")):
        y = R.log_add_exp(x, x)
        return y
`;
  await app.open(module, "LegalizeOps()\nNormalize()");
  const mark = app.page.getByText("≠ TVM");
  expect(await app.row("LegalizeOps").locator(mark).count()).toBe(1);
  expect(await app.row("Normalize").locator(mark).count()).toBe(0);
  await app.choose("LegalizeOps");
  await app.button("Notes: 1, ≠ TVM").click();
  const listed = app.page.getByRole("region", { name: "Notes" }).getByRole("listitem");
  expect(await listed.filter({ has: mark }).textContent()).toContain("TVM 0.25 differs");
  expect(await seriousFindings(app.page)).toEqual([]);
});
