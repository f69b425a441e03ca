import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";
import { doubleClick, moduleOf, paste } from "./sharing.ts";

test("builds, reorders, switches off and removes passes by keyboard", async ({ app }) => {
  await app.open(smallModule);
  const { keyboard } = app.page;
  await app.page.getByRole("combobox", { name: "Add a pass" }).focus();
  for (const query of ["legal", "dce"]) {
    await keyboard.type(query);
    await keyboard.press("Enter");
  }
  expect(await app.pipelineLines()).toEqual(["LegalizeOps()", "DeadCodeElimination()"]);

  await app.row("DeadCodeElimination").press("Alt+ArrowUp");
  await keyboard.press("Space");
  expect(await app.pipelineLines()).toEqual(["# DeadCodeElimination()", "LegalizeOps()"]);
  const rows = ["Whole run", "DeadCodeElimination off", "LegalizeOps changed"];
  expect(await app.steps()).toEqual(rows);

  await app.row("LegalizeOps").press("Delete");
  expect(await app.steps()).toEqual(rows.slice(0, 2));
  await keyboard.press("ControlOrMeta+z");
  await expect.poll(() => app.steps()).toEqual(rows);
});

test("picks from a group and reorders by mouse, keeping comments", async ({ app }) => {
  await app.open(smallModule, "# tidy first\nDeadCodeElimination; relax.transform.Normalize()");
  await app.page.getByRole("combobox", { name: "Add a pass" }).click();
  await app.page
    .getByRole("group", { name: "Lowering" })
    .getByRole("option", { name: /^LegalizeOps \w/ })
    .click();
  await app.row("LegalizeOps").dragTo(app.row("DeadCodeElimination"));
  await (await app.control("More for", "DeadCodeElimination")).click();
  await app.button(/^Move down/).click();
  expect(await app.pipelineLines()).toEqual([
    "LegalizeOps()",
    "relax.transform.Normalize()",
    "# tidy first",
    "DeadCodeElimination",
  ]);
});

test("sets arguments in a form", async ({ app }) => {
  await app.open(smallModule, "LegalizeOps()\nEliminateCommonSubexpr()");
  await (await app.control("Arguments of", "LegalizeOps")).click();
  await app.page.getByLabel("skip_ops").pressSequentially("relax.add, relax.multiply");
  await (await app.control("Arguments of", "EliminateCommonSubexpr")).click();
  await app.page.getByLabel("call_only").check();
  expect(await app.pipelineLines()).toEqual([
    'LegalizeOps(skip_ops=["relax.add", "relax.multiply"])',
    "EliminateCommonSubexpr(call_only=True)",
  ]);
  const after = await app.downloaded("after");
  expect(after).toContain("R.add(x, y)");
  expect(after).not.toContain("R.nn.relu");
});

test("applies a field only once it is finished, and only if it is a value", async ({ app }) => {
  const written = 'ApplyPassToFunction(LegalizeOps(), "main")';
  const row = app.row("ApplyPassToFunction");
  await app.page.clock.install();
  await app.open(smallModule, written);
  await (await app.control("Arguments of", "ApplyPassToFunction")).click();
  await app.page.getByLabel("func_name_regex", { exact: true }).fill("ma(");
  await app.page.clock.runFor("00:05");
  expect(await row.locator(".row-name").textContent()).toBe(written);
  await app.page.keyboard.press("Escape");

  const field = app.page.getByLabel("transform", { exact: true });
  for (const typed of ["FuseOps(", "A(), B()", "A()) # ", "x=1"]) {
    await field.fill(typed);
    await field.press("Enter");
    await row.getByText("Not applied: this takes one Python expression").waitFor();
  }
  await field.fill("FuseOps(2)");
  await field.press("Enter");
  await expect.poll(() => row.locator(".row-name").textContent()).toContain("FuseOps(2)");
  expect(await app.page.getByRole("alert").count()).toBe(0);
});

test("can add every pass, as it starts, without an unreadable pipeline", async ({ app }) => {
  await app.open(smallModule);
  const picker = app.page.getByRole("combobox", { name: "Add a pass" });
  await picker.click();
  const names = await app.page.getByRole("option").locator("code").allTextContents();
  for (const name of names) {
    await picker.fill(name);
    await picker.press("Enter");
  }
  const zero = ["LegalizeOps", "AnnotateTIROpPattern", "FoldConstant", "FuseOps", "FuseTIR"];
  const steps = names.flatMap((name) => (name === "get_pipeline" ? [name, ...zero] : name));
  const folded = app.button("Unfold get_pipeline");
  await app.settled();
  if (await folded.count()) await folded.click();
  expect((await app.steps()).slice(1).map((step) => step.split(" ")[0])).toEqual(steps);
});

test("finds a pass as people write it", async ({ app }) => {
  await app.open(smallModule);
  const picker = app.page.getByRole("combobox", { name: "Add a pass" });
  for (const query of ["relax.transform.FuseOps", "fuse_ops", "fp16"]) {
    await picker.fill(query);
    await picker.press("Enter");
  }
  expect(await app.pipelineLines()).toEqual(["FuseOps()", "FuseOps()", "ToMixedPrecision()"]);
});

test("lists what was written as text, but not its prose, and edits inside a block", async ({
  app,
}) => {
  await app.open(smallModule);
  await app.button("Text").click();
  const block = "with PassContext(opt_level=3):\n    DeadCodeElimination()\n    LegalizeOps()";
  await app.write("Pipeline text", `# TODO(anna)\n${block}\n# Normalize()\n`);
  await app.button("List").click();
  await app.settled();
  await (await app.control("Run", "DeadCodeElimination")).click();
  expect(await app.steps()).toEqual([
    "Whole run",
    "PassContext changed",
    "DeadCodeElimination off",
    "LegalizeOps changed",
    "Normalize off",
  ]);
  expect((await app.pipelineLines()).slice(0, 3)).toEqual([
    "# TODO(anna)",
    "with PassContext(opt_level=3):",
    "    # DeadCodeElimination()",
  ]);
});

test("a double click on Remove removes one pass", async ({ app }) => {
  await app.open(smallModule, "FuseOps()\nLegalizeOps()\nDeadCodeElimination()");
  await (await app.control("Remove", "FuseOps")).hover();
  await doubleClick(app, () => app.button("Remove LegalizeOps").waitFor());
  expect(await app.pipelineLines()).toEqual(["LegalizeOps()", "DeadCodeElimination()"]);
});

test("undoes and redoes every kind of edit, in turn", async ({ app }) => {
  await app.open(smallModule, "Normalize()\nFuseOps()\n");
  const picker = app.page.getByRole("combobox", { name: "Add a pass" });
  const edits = [
    () => picker.fill("dce").then(() => picker.press("Enter")),
    () => app.row("FuseOps").press("Alt+ArrowUp"),
    async () => (await app.control("Run", "Normalize")).click(),
    async () => {
      await (await app.control("Arguments of", "FuseOps")).click();
      await app.page.getByLabel("fuse_opt_level").fill("1");
      await app.page.keyboard.press("Enter");
    },
    async () => (await app.control("Remove", "FuseOps")).click(),
    () =>
      app
        .row("Whole run")
        .hover()
        .then(() => app.button("Remove all passes").click()),
  ];
  const texts = [await app.pipelineLines()];
  for (const edit of edits) {
    await edit();
    texts.push(await app.pipelineLines());
  }
  expect(new Set(texts.map(String)).size).toBe(edits.length + 1);
  for (const text of texts.toReversed().slice(1)) {
    await app.button("Undo the last edit of the passes").click();
    expect(await app.pipelineLines()).toEqual(text);
  }
  await app.button("Redo that edit").click();
  expect(await app.pipelineLines()).toEqual(texts[1]);
});

test("the chosen step stays the same pass through edits of the pipeline", async ({ app }) => {
  const caption = () => app.region("After").locator(".caption").textContent();
  await app.open(smallModule, "DeadCodeElimination()\nLegalizeOps()\nAnnotateTIROpPattern()");
  await app.choose("LegalizeOps");
  await (await app.control("Run", "DeadCodeElimination")).click();
  await app.settled();
  expect([await app.chosenStep(), await caption()]).toEqual(["LegalizeOps changed", "LegalizeOps"]);

  await app.button("Text").click();
  await app.write("Pipeline text", "Normalize()\nFoldConstant()\nLegalizeOps()\nFuseOps()");
  await expect.poll(() => app.steps()).toHaveLength(5);
  expect(await caption()).toBe("LegalizeOps");

  await app.button("List").click();
  await (await app.control("Run", "LegalizeOps")).click();
  await expect.poll(() => app.chosenStep()).toBe("Whole run");
});

test("a row counts the lines that its diff marks, and a group's diff is of all its steps", async ({
  app,
}) => {
  await app.open(smallModule, 'DeadCodeElimination()\nget_pipeline("zero")\nToNonDataflow()');
  for (const name of ["Whole run", "LegalizeOps", "get_pipeline"]) {
    await app.choose(name);
    const marked = await app.page.locator(".pane .count").allTextContents();
    await expect
      .poll(() => app.row(name).locator(".line-counts").textContent())
      .toBe(marked.toReversed().join(""));
  }
  expect(await app.downloaded("before")).not.toMatch(/unused|call_tir/);
  expect(await app.downloaded("after")).toMatch(/R\.dataflow.*cls\.fused_/s);
});

test("a long run starts folded, opens where it is needed, and can be filtered", async ({ app }) => {
  await app.open(
    smallModule,
    `${'get_pipeline("zero")\n'.repeat(59)}get_pipeline("default_build")`,
  );
  expect(await app.steps()).toHaveLength(61);
  await app.row("get_pipeline").first().press("ArrowRight");
  expect(await app.steps()).toHaveLength(66);

  await app.button("Filter the steps").click();
  await app.page.keyboard.type("shape");
  const found = [
    "Whole run",
    "get_pipeline changed",
    "RewriteDataflowReshape unchanged",
    "VMShapeLower changed",
  ];
  expect(await app.steps()).toEqual(found);
  await app.choose("VMShapeLower");
  await app.button("Filter the steps").click();
  expect(await app.chosenStep()).toBe("VMShapeLower changed");
});

test("the choice stays with its own among equal passes", async ({ app }) => {
  const chosenRow = async () => {
    await app.settled();
    const rows = app.page.getByRole("treeitem");
    return rows.evaluateAll((all) => all.findIndex(({ ariaSelected }) => ariaSelected === "true"));
  };
  const rows = app.row("Normalize");
  await app.open(smallModule, "Normalize()\n".repeat(3));
  await app.choose("Normalize");
  for (const _ of ["off", "on"]) {
    await rows.first().press("Space");
    expect(await chosenRow()).toBe(3);
  }
  await rows.last().press("Alt+ArrowUp");
  expect(await chosenRow()).toBe(2);
  await rows.first().press("Delete");
  expect(await chosenRow()).toBe(1);
  await rows.first().press("Space");
  expect(await chosenRow()).toBe(0);
});

test("passes that are pasted in the rail join the pipeline, and a module is the module", async ({
  app,
}) => {
  await app.open(smallModule, "Normalize()");
  await app.choose("Normalize");
  await paste(app, "    LegalizeOps()\n    FuseOps()\n");
  await expect.poll(() => app.steps()).toHaveLength(4);
  expect(await app.pipelineLines()).toEqual(["Normalize()", "LegalizeOps()", "FuseOps()"]);
  expect(await moduleOf(app)).toBe(smallModule);

  const mistaken = chainModule(2).replace("R.add", "R.ad");
  await app.choose("Normalize");
  await paste(app, mistaken);
  await expect.poll(() => moduleOf(app)).toBe(mistaken);
});

test("an edit of the list right after an undo is not lost", async ({ app }) => {
  await app.open(smallModule, "Normalize()\nFuseOps()\nLegalizeOps()");
  await app.row("FuseOps").press("Delete");
  await app.settled();
  // In one task, so that the core cannot have listed the text in between.
  await app.row("Normalize").evaluate((row) => {
    for (const key of [{ key: "z", ctrlKey: true }, { key: " " }])
      row.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));
  });
  await expect
    .poll(() => app.steps())
    .toEqual(["Whole run", "Normalize off", "FuseOps unchanged", "LegalizeOps changed"]);
});

test("line counts fade after an edit, and go with their module and their filter", async ({
  app,
}) => {
  const counts = app.row("LegalizeOps").locator(".line-counts");
  await app.page.clock.install();
  await app.open(chainModule(20), "LegalizeOps()");
  await expect.poll(() => counts.textContent()).toContain("−20");
  await app.page.clock.pauseAt(Date.now() + 600_000);
  await app.write("Module source", chainModule(21));
  await expect.poll(() => counts.getAttribute("class")).toContain("stale");
  await app.write("Module source", smallModule);
  await expect.poll(() => counts.textContent()).toBe("");
  await app.page.clock.resume();
  await expect.poll(() => counts.textContent()).toContain("−4");

  await app.button("Filter the steps").click();
  await app.page.keyboard.type("legal");
  await app.open(smallModule, "Normalize()");
  await expect.poll(() => app.steps()).toEqual(["Whole run", "Normalize unchanged"]);
});

test("adds a pass with the arguments that were typed or named", async ({ app }) => {
  await app.open(smallModule);
  const picker = app.page.getByRole("combobox", { name: "Add a pass" });
  const added = {
    "FuseOps(0)": "FuseOps(0)",
    "relax.transform.FuseOps(fuse_opt_level=1)(mod)": "FuseOps(fuse_opt_level=1)",
    "fuse_ops(2": "FuseOps(2)",
    'PrintIR("a) b")': 'PrintIR("a) b")',
    zero: 'get_pipeline("zero")',
    "zero_pipeline(enable_warning=True)": 'get_pipeline("zero", enable_warning=True)',
    'get_pipeline("default")': 'get_pipeline("default")',
    default_build: 'get_pipeline("default_build")',
    "relax.build(mod)": 'get_pipeline("default_build")',
  };
  for (const [query, call] of Object.entries(added)) {
    await picker.fill(query);
    expect(await app.page.getByRole("listbox").getByRole("option").first().textContent()).toContain(
      call,
    );
    await picker.press("Enter");
  }
  expect(await app.pipelineLines()).toEqual(Object.values(added));
});

test("the choice returns to a pass that is switched off and on again", async ({ app }) => {
  const toggle = async (name: string) => {
    await (await app.control("Run", name)).click();
    await app.settled();
  };
  await app.open(smallModule, "DeadCodeElimination()\nLegalizeOps()\nNormalize()");
  await app.choose("LegalizeOps");
  await toggle("LegalizeOps");
  await expect.poll(() => app.chosenStep()).toBe("Whole run");
  await toggle("DeadCodeElimination");
  await toggle("LegalizeOps");
  await expect.poll(() => app.chosenStep()).toBe("LegalizeOps changed");

  await toggle("LegalizeOps");
  await app.choose("Whole run");
  await toggle("LegalizeOps");
  await expect.poll(() => app.steps()).toContain("LegalizeOps changed");
  expect(await app.chosenStep()).toBe("Whole run");
});
