import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { test } from "./playground.ts";

test("hides unchanged steps, but not the chosen one", async ({ app }) => {
  await app.open(smallModule, "Normalize()\nDeadCodeElimination()\nFoldConstant()");
  await app.choose("FoldConstant");
  await app.display("Hide unchanged steps");
  const changed = ["Whole run", "DeadCodeElimination changed"];
  expect(await app.steps()).toEqual([...changed, "FoldConstant unchanged"]);
  await app.choose("Whole run");
  expect(await app.steps()).toEqual(changed);
});

test("shows one function without its types, and still downloads the whole", async ({ app }) => {
  await app.open(smallModule, "LegalizeOps()");
  const whole = await app.downloaded("after");
  await app.button(/^Outline/).click();
  await app.button("Show only relu").click();
  await app.display("Hide type annotations");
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
  await app.button(/^Display/).click();
  await app.button("Light").click();
  await app.page.reload();
  await app.settled();
  expect(await background()).toBe("rgb(255, 255, 255)");
});

test("Enter after a whole name starts a new line, and after a part completes it", async ({
  app,
}) => {
  await app.page.clock.install();
  await app.open(smallModule);
  await app.button("Text").click();
  await app.editor("Pipeline text").click();
  for (const typed of ["FuseOps", "Normalize", "DeadCodeE"]) {
    await app.page.keyboard.type(typed);
    await app.page.locator(".cm-tooltip-autocomplete [aria-selected]").waitFor();
    // The list ignores keys for a moment after it opens.
    await app.page.clock.runFor(200);
    await app.page.keyboard.press("Enter");
  }
  expect(await app.lines("Pipeline text")).toEqual(["FuseOps", "Normalize", "DeadCodeElimination"]);
});

test("the editor indents and comments as Python is written", async ({ app }) => {
  await app.open(smallModule);
  await app.write("Module source", "");
  await app.editor("Module source").press("Backspace");
  await app.page.keyboard.type("def f():\nx = 1\ny = 2");
  await app.page.keyboard.press("ControlOrMeta+/");
  expect(await app.lines("Module source")).toEqual(["def f():", "    x = 1", "    # y = 2"]);
});

test("a function filter outlasts a step without its function, but not its module", async ({
  app,
}) => {
  const filter = () => app.button(/^Outline/).textContent();
  const showOnly = async (name: string) => {
    await app.button(/^Outline/).click();
    await app.button(`Show only ${name}`).click();
    await app.settled();
  };
  await app.open(smallModule, "Normalize()\nLegalizeOps()");
  await showOnly("relu");
  await app.choose("Normalize");
  expect(await filter()).toBe("Only relu");
  await app.choose("LegalizeOps");
  await app.write("Module source", smallModule.replace("nn.relu", "exp"));
  await expect.poll(filter).toBe("Outline");

  await showOnly("main");
  await app.write("Module source", chainModule(3));
  await expect.poll(filter).toBe("Outline");
});

test("the outline marks what changed, and leads there", async ({ app }) => {
  await app.open(chainModule(100), "LegalizeOps()\nAnnotateTIROpPattern()");
  const listed = async () => {
    await app.button(/^Outline/).click();
    const items = app.page.getByRole("list", { name: "Functions" }).locator(".dropdown-choice");
    return items.evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
  };
  expect(await listed()).toEqual(["main, changed", "add PrimFunc, added"]);
  await app.button("add PrimFunc, added").click();
  await expect.poll(async () => (await app.linesInView("After"))[1]).toContain("def add(");
  await app.choose("AnnotateTIROpPattern");
  expect(await listed()).toEqual(["main, unchanged", "add PrimFunc, changed"]);
});

test.for([
  "Hide type annotations",
  "Wrap long lines",
  "Fold unchanged types and parameters",
  "Print the values of constants",
])("%s keeps the place", async (option, { app }) => {
  await app.open(chainModule(150), "LegalizeOps()");
  await app.region("After").hover();
  await app.page.mouse.wheel(0, 2000);
  const topmost = async () => Number(/v(\d+)/.exec((await app.linesInView("After"))[0])?.[1]);
  await expect.poll(topmost).toBeGreaterThan(30);
  await app.panesAtRest();
  const place = await topmost();
  for (const _ of ["on", "off"]) {
    await app.display(option);
    await app.panesAtRest();
    await expect.poll(async () => Math.abs((await topmost()) - place)).toBeLessThan(2);
  }
});

const isSeen = (match: Element) => {
  const { left, top, bottom } = match.getBoundingClientRect();
  return [top + 1, bottom - 1].every((y) => match.contains(document.elementFromPoint(left + 2, y)));
};

test("a search match is never under the search bar, a header or a chip", async ({ app }) => {
  await app.open(chainModule(150), "LegalizeOps()");
  await app.page.getByLabel("Module before").press("ControlOrMeta+f");
  await app.page.keyboard.type("dtype");
  for (const key of [...Array(45).fill("Enter"), ...Array(45).fill("Shift+Enter")]) {
    await app.page.keyboard.press(key);
    const match = app.region("Before").locator(".cm-searchMatch-selected").first();
    await expect.poll(() => match.evaluate(isSeen)).toBe(true);
  }
});

test("a search match stays in view while the notes beside it get their heights", async ({
  app,
}) => {
  // Each matmul has notes, and the chain after it becomes one line of After.
  const layers = Array.from({ length: 60 }, (_, at) =>
    [
      `m${at} = R.matmul(v${at}, v${at})`,
      `n${at} = R.matmul(m${at}, v${at})`,
      `a${at} = R.matmul(n${at}, m${at})`,
      ...Array(8).fill(`a${at} = R.exp(a${at})`),
      `v${at + 1} = R.nn.relu(a${at})`,
    ].join("\n            "),
  );
  const module = `@I.ir_module
class Module:
    @R.function
    def main(v0: R.Tensor((4, 4), "float32")):
        with R.dataflow():
            ${layers.join("\n            ")}
            R.output(v60)
        return v60
`;
  await app.page.setViewportSize({ width: 1366, height: 768 });
  await app.open(module, "LegalizeOps()\nAnnotateTIROpPattern()\nFuseOps()");
  await app.choose("FuseOps");
  await app.button(/^Notes/).click();
  await app.page.locator("[data-note]").first().waitFor();
  await app.page.getByLabel("Module after").press("ControlOrMeta+f");
  for (const name of ["lv45", "lv10", "lv30", "lv55"]) {
    await app.page.keyboard.press("ControlOrMeta+a");
    await app.page.keyboard.type(name);
    await app.page.keyboard.press("Enter");
    await app.panesAtRest();
    const match = app.region("After").locator(".cm-searchMatch-selected").first();
    expect(await match.evaluate(isSeen)).toBe(true);
  }
});

test("a chip stands for an unchanged type, opens at a click, and is copied whole", async ({
  app,
}) => {
  await app.open(smallModule, "DeadCodeElimination()");
  const line = app.region("Before").locator(".cm-line", { hasText: "unused" });
  expect(await line.textContent()).toContain("unused: f32[2,3] = ");
  await app.page.getByLabel("Module before").press("ControlOrMeta+a");
  await app.page.keyboard.press("ControlOrMeta+c");
  const whole = 'unused: R.Tensor((2, 3), dtype="float32") = ';
  expect(await app.page.evaluate(() => navigator.clipboard.readText())).toContain(whole);
  await line.locator(".chip").click();
  await expect.poll(() => line.textContent()).toContain(whole);
});

test("colours code after a long string whose start is far above", async ({ app }) => {
  await app.open(smallModule);
  await app.write("Module source", `'''\n${"if it is prose\n".repeat(6000)}'''\n${smallModule}`);
  const keywords = app.region("Module").locator(".code-keyword");
  await expect.poll(() => keywords.allTextContents()).toContain("return");
  expect(await keywords.allTextContents()).not.toContain("if");
});
