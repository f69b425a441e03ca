// Scripts and notebooks, which are run as they are written.

import { expect } from "vitest";
import { ownPass } from "../../tvm/spellings.ts";
import { script, smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import { copied, moduleOf, paste, workOf } from "./sharing.ts";

const builder = `from tvm import relax
from tvm.script import relax as R
x = relax.Var("x", R.Tensor((4,), "float32"))
bb = relax.BlockBuilder()
with bb.function("main", [x]):
    with bb.dataflow():
        grown = bb.emit(relax.op.exp(x), "grown")
        y = bb.emit_output(relax.op.tanh(grown))
    bb.emit_func_output(y)
`;

const transforming = `mod = relax.transform.LegalizeOps()(bb.get())
mod.show()
print("<b>kernels</b>", len(mod.functions) - 1)
mod = relax.transform.ToNonDataflow()(mod)
print(mod)
`;

const STEPS = ["Whole run", "LegalizeOps changed", "ToNonDataflow changed"];

const outputs = (app: Playground) =>
  app.page.getByRole("list", { name: "Output of the script" }).getByRole("button");

test("a pasted script shows its own steps at once, and one Undo takes all back", async ({
  app,
}) => {
  await app.open(smallModule, "Normalize()");
  await paste(app, builder + transforming);
  await expect.poll(() => app.steps()).toEqual(STEPS);
  await app.button("Undo").click();
  await app.settled();
  expect(await workOf(app)).toMatchObject({ module: smallModule, passes: "Normalize()" });
});

test("so does one that is pasted in the editor, but not an edit of it", async ({ app }) => {
  await app.open();
  await app.editor("Module source").press("ControlOrMeta+a");
  await paste(app, builder + transforming);
  await expect.poll(() => app.steps()).toEqual(STEPS);
  await app.page.keyboard.type("\n");
  await app.settled();
  expect((await workOf(app)).module).toContain(transforming);

  await app.button("Edit these passes").click();
  await (await app.control("Remove", "ToNonDataflow")).click();
  await app.write("Module source", builder.replace("tanh", "sigmoid") + transforming);
  expect(await app.downloaded("before")).toContain("R.sigmoid");
  expect(await app.steps()).toEqual(STEPS.slice(0, 2));
});

test("a script that fails before it has a module keeps its prints and shows its calls", async ({
  app,
}) => {
  await app.open();
  await app.write("Module source", "def half(n):\n    print(n)\n    return n / 0\nhalf(7)\n");
  await expect.poll(() => outputs(app).first().textContent()).toBe("Line 2 7");
  const messages = await app.page
    .getByRole("list", { name: "Messages about the module" })
    .textContent();
  expect(messages).toContain("ZeroDivisionError");
  expect(messages).toContain("in this call of half");
});

test("a dropped notebook is its code cells, and shows its steps at once", async ({ app }) => {
  const code = (text: string) => ({ cell_type: "code", source: text.split(/(?<=\n)/) });
  const cells = [
    { cell_type: "markdown", source: "# A model" },
    code("%matplotlib inline"),
    code(builder),
    { cell_type: "code", source: transforming, outputs: [{ text: "old" }] },
  ];
  const notebook = JSON.stringify({ cells, nbformat: 4 }, null, 1);
  await app.open();
  await app.drop("lab.ipynb", notebook);
  await expect.poll(() => app.steps()).toEqual(STEPS);
  expect(await moduleOf(app)).toBe(
    `# %%\n%matplotlib inline\n\n# %%\n${builder}\n# %%\n${transforming}`,
  );

  await app.drop("cut.ipynb", notebook.slice(0, -20));
  await app.region("Module").getByText("this notebook is cut off").waitFor();
});

test("lists what a script shows and prints, each a way to its step or its line", async ({
  app,
}) => {
  await app.open(builder + transforming);
  expect(await outputs(app).allTextContents()).toEqual([
    expect.stringMatching(/^Line 11 .*, after LegalizeOps$/),
    "Line 12 <b>kernels</b> 2",
    expect.stringMatching(/^Line 14 .*, after ToNonDataflow$/),
  ]);
  await outputs(app).first().click();
  await expect.poll(() => app.chosenStep()).toBe("LegalizeOps changed");
  await outputs(app).nth(1).click();
  await expect.poll(() => app.page.evaluate(() => `${getSelection()}`)).toContain("<b>kernels");
});

test("an output leads to its step in another module, and past another pipeline", async ({
  app,
}) => {
  const lines = `relax.transform.LegalizeOps()(relax.transform.Normalize()(Other)).show()
tvm.transform.Sequential([relax.transform.Normalize()] * 3)(Model)`;
  await app.open(script(lines), "FuseOps()");
  await outputs(app).click();
  await expect.poll(() => app.chosenStep()).toBe("LegalizeOps changed");
  expect(await app.downloaded("after")).toContain("return v1");
  await app.button("Undo").click();
  await expect.poll(() => app.steps()).toEqual(["Whole run", "FuseOps unchanged"]);
});

test("marks what was skipped in the source, with the reason", async ({ app }) => {
  const lines = "import torch\nif torch.cuda.is_available():\n    print('fast')\n";
  await app.open(lines + builder + transforming);
  const mark = app.region("Module").locator(".skipped", { hasText: "torch.cuda" }).first();
  await mark.hover();
  await app.page.locator(".cm-tooltip-lint", { hasText: /skipped.*torch/ }).waitFor();
  expect(await app.steps()).toEqual(STEPS);
});

test.for(["", "Normalize()"])(
  "shows a script's fault, under the passes %j",
  async (passes, { app }) => {
    await app.open(`${builder}${transforming}print([1][2])\nprint("never")`, passes);
    const last = outputs(app).last();
    expect(await last.textContent()).toMatch(/^Line 15 The output ends here: IndexError/);
    await last.click();
    await expect.poll(() => app.page.evaluate(() => `${getSelection()}`)).toContain("[1][2]");
    if (!passes) expect(await app.alert()).toContain("The script ends with an error");
  },
);

test("a binding leads back to the line of Python that emitted it", async ({ app }) => {
  await app.open(builder + transforming);
  await app
    .region("After")
    .locator(".cm-line", { hasText: "cls.tir_exp" })
    .getByText("grown")
    .click();
  await expect
    .poll(() => app.region("Module").locator(".lit-line").allTextContents())
    .toEqual([expect.stringContaining("relax.op.exp(x)")]);
});

test("copies a pass that is written in Python, unless it names what we cannot vouch for", async ({
  app,
}) => {
  await app.open(ownPass("pass"));
  expect(await app.steps()).toEqual(["Whole run", "Swap changed", "DeadCodeElimination changed"]);
  expect(await copied(app, "Copy as Python")).toMatch(/^class Swapper\(.*^mod = swap\(mod\)$/ms);

  await app.write("Module source", ownPass('if False: open("RAN", "w")'));
  const python = await copied(app, "Copy as Python");
  expect(python).toMatch(/^# NOTE: Swap is left out: .*names open/m);
  expect(python).not.toMatch(/RAN|class Swapper|swap\(/);
  expect(python).toMatch(/^mod = relax.transform.DeadCodeElimination/m);
});

test("the lesson's wrong pass is found by the check, and the right one passes", async ({ app }) => {
  await app.visit("?lesson=writing-a-pass-in-python&part=3");
  const verdict = app.page.getByRole("row", { name: /UseSubtract/ });
  await expect.poll(() => verdict.textContent()).toMatch(/differ/i);
  const wrong = await moduleOf(app);
  await app.write(
    "Module source",
    wrong.replace("right.args[0], call.args[0]", "call.args[0], right.args[0]"),
  );
  await expect.poll(() => verdict.textContent()).toMatch(/same/i);
});
