import { expect } from "vitest";
import { loadCore } from "../../../wasm/src/index.ts";
import { CoreService } from "../../../web/src/core/service.ts";
import { lessons } from "../../../web/src/lessons/library.ts";
import { everyToken } from "../../../web/src/lessons/markdown.ts";
import { smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import { reload } from "./sharing.ts";

const service = new CoreService(await loadCore());

const lesson = (app: Playground) => app.page.getByRole("region", { name: "Lesson", exact: true });

const picture = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>';
const moduleBlock = `\n\`\`\`python module\n${smallModule}\`\`\`\n`;

/** Of the pictures that have loaded. */
const pictureWidths = (app: Playground) =>
  lesson(app)
    .getByRole("img")
    .evaluateAll((all) => all.flatMap((image) => (image as HTMLImageElement).naturalWidth || []));

async function openFile(app: Playground, text: string, ...pictures: string[]) {
  await app.button("Learn").click();
  const chooser = app.page.waitForEvent("filechooser");
  await app.button("Open a lesson file").click();
  await (await chooser).setFiles([
    { name: "mine.md", mimeType: "text/markdown", buffer: Buffer.from(text) },
    ...pictures.map((name) => ({ name, mimeType: "image/svg+xml", buffer: Buffer.from(picture) })),
  ]);
}

test("opens a pass's example in one click, and returns to the user's work", async ({ app }) => {
  await app.open(smallModule, "FuseOps()");
  const own = await app.lines("Module source");
  await (await app.control("More for", "FuseOps")).click();
  await app.button(/^Open an example/).click();
  expect(await lesson(app).textContent()).toContain("only decides what belongs together");
  expect(await app.downloaded("before")).toContain("op_pattern");
  expect(await app.downloaded("after")).toContain("def fused_matmul_add_relu");

  await app.button("Learn").click();
  await app.button("Normalize").click();
  await expect.poll(() => app.region("Before").textContent()).toContain("the input, as written");
  expect(await app.downloaded("before")).toContain("R.nn.relu(R.add(");

  await app.button("Close and return to my work").click();
  await expect.poll(() => app.lines("Module source")).toEqual(own);
  expect(await app.pipelineLines()).toEqual(["FuseOps()"]);
});

test("goes through a lesson, and can bring back what the reader tried", async ({ app }) => {
  await app.visit("?lesson=cleaning-up");
  expect(await lesson(app).textContent()).toContain("1 of 5");
  await app.write("Module source", smallModule);
  await app.button("Next part of the lesson").click();
  await expect.poll(() => app.region("After").textContent()).toContain("R.const(6.0");
  await app.button("Undo").click();
  await expect.poll(() => lesson(app).textContent()).toContain("1 of 5");
  expect(await app.downloaded("before")).toContain("unused");
});

test("keeps markup in a lesson and its module as text", async ({ app }) => {
  const markup = `</script><img id=injected src=x onerror="document.title='run'"> " '`;
  const comment = `# ${markup} \`\`\` \`a\``;
  await app.open(smallModule);
  await openFile(
    app,
    `# ${markup}\n## ${markup}\n\nInline ${markup} and \`\` a\`b<i> \`\`.\n\n<div>${markup}</div>\n\n` +
      "[bad](javascript:alert(1)) ![picture](x.png) [good](https://example.org/)\n\n" +
      `\`\`\`\`python module\n${comment}\n${smallModule}\`\`\`\`\n`,
  );
  const text = (await lesson(app).textContent()) ?? "";
  expect(text.split(markup)).toHaveLength(5);
  expect(text).toContain("[bad](javascript:alert(1)) ![picture](x.png) good");
  expect(await lesson(app).locator("code").allTextContents()).toEqual(["a`b<i>"]);
  expect(await lesson(app).getByRole("link").allTextContents()).toEqual(["good"]);
  expect(await lesson(app).locator("img, script, i").count()).toBe(0);
  expect(await app.lines("Module source")).toContain(comment);
  expect(await app.downloaded("after")).toContain("def main");
  expect(await app.page.title()).toBe("Relax Playground");
});

test("shows a file's pictures, tables and formulas, also after a reload", async ({ app }) => {
  await app.open(smallModule);
  await openFile(
    app,
    String.raw`# Mine
## One${moduleBlock}## Two
![chosen](figures/a%20b.svg) ![inside](data:image/svg+xml,${encodeURIComponent(picture)}) ![lost](c.svg)

| Size | Cost |
| ---- | ---: |
| $n_1 * n_2$ | $5 or $10 |

$$
\frac{a}{b}
- c
$$

$\nonsense$ $\href{https://example.org/}{x}$`,
    "a b.svg",
  );
  await expect.poll(() => app.notice()).toContain("To see c.svg");
  await app.button("Next part of the lesson").click();
  await reload(app);
  await expect.poll(() => pictureWidths(app)).toEqual([30, 30]);
  await expect.poll(() => lesson(app).locator("math").allTextContents()).toEqual(["n1∗n2", "ab−c"]);
  expect(await lesson(app).getByRole("columnheader").allTextContents()).toEqual(["Size", "Cost"]);
  expect(await lesson(app).getByRole("cell").last().textContent()).toBe("$5 or $10");
  expect(await lesson(app).textContent()).toMatch(/\$\\nonsense\$.*Unsupported function name/);
  expect(await lesson(app).locator("[href]").count()).toBe(0);
});

test("compares two modules in a part", async ({ app }) => {
  await app.visit("?lesson=symbolic-shapes&part=5");
  await expect.poll(() => app.region("Before").textContent()).toContain("T.match_buffer");
  expect(await app.region("After").textContent()).toContain("T.int64(16)");
  await app.button("Previous part of the lesson").click();
  await expect.poll(() => app.region("After").textContent()).toContain("(64,)");
});

test.for([...lessons])(
  "opens each part of %s at what it names",
  async ([name, { steps }], { app }) => {
    await app.page.setViewportSize({ width: 1366, height: 768 });
    await app.visit(`?lesson=${name}`);
    for (const [index, { title, prose, at, input, view }] of steps.entries()) {
      if (index > 0) await app.button("Next part of the lesson").click();
      const last = service.summarize(input).steps.length;
      const [from, to] = view.step === "all" ? [0, last] : [view.step, view.step + 1];
      const { before, after } = service.compare(input, from, to, view);
      const quotes = everyToken(prose).flatMap((token) =>
        token.type === "codespan" ? token.text : [],
      );
      // What the part's step brings about, where its text quotes any of that.
      const isNew = (quote: string) => after.includes(quote) && !before.includes(quote);
      const changed = after.split("\n").filter((line) => !before.includes(line));
      const named = at ? [at] : quotes.filter(isNew);
      await app.settled();
      if (view.show !== "text") {
        await app.page
          .getByRole("tab", { name: new RegExp(view.show, "i"), selected: true })
          .waitFor();
        continue;
      }
      await app.panesAtRest();
      if (named.length === 0) {
        // With nothing named, it is the change that must be in view, or else the module.
        const lines = app.page.locator(changed.length > 0 ? ".changed-line" : ".pane .cm-line");
        expect(
          await lines.evaluateAll((all) =>
            all.some((line) => {
              const { left, top } = line.getBoundingClientRect();
              return line.contains(document.elementFromPoint(left + 60, top + 6));
            }),
          ),
          title,
        ).toBe(true);
        continue;
      }
      const isShown = async () => {
        const shown = [await app.linesInView("Before"), await app.linesInView("After")].join("\n");
        return named.some((text) => shown.includes(text));
      };
      await expect.poll(isShown, { message: `${title}: ${named}`, timeout: 10_000 }).toBe(true);
    }
  },
);

test("refuses a bad or huge lesson file, and leaves the work alone", async ({ app }) => {
  await app.open(smallModule);
  await openFile(app, "# Mine\n## Start\nNo module.");
  await expect.poll(() => app.notice()).toContain('mine.md was not opened: the step "Start" needs');
  await openFile(app, "#".repeat(2 ** 18 + 1));
  await expect.poll(() => app.notice()).toContain("over the limit of 256 KB");
  expect(await app.downloaded("before")).toContain("unused");
});

test("opens a lesson that is served beside the page, and from nowhere else", async ({ app }) => {
  const context = app.page.context();
  const body = `# Week 3\n![here](figures/a.svg) ![there](//localhost/a.svg)${moduleBlock}`;
  await context.route("**/path/figures/a.svg", (route) =>
    route.fulfill({ contentType: "image/svg+xml", body: picture }),
  );
  await context.route("**/week3.md", (route) => route.fulfill({ body }));
  await context.route("**/gone.md", (route) => route.fulfill({ status: 404 }));
  await app.visit("?lesson=week3.md");
  expect(await lesson(app).textContent()).toMatch(/Week 3.*!\[there]/);
  await expect.poll(() => pictureWidths(app)).toEqual([30]);

  // The test's own server, by a name that makes it another origin.
  const elsewhere = new URL("week3.md", app.page.url().replace("127.0.0.1", "localhost"));
  for (const [query, message] of [
    ["?lesson=gone.md", "the server answered 404"],
    [`?lesson=${encodeURIComponent(elsewhere.href)}`, "it is on another site"],
    ["?lesson=fuson", "the lessons are reading-relax, cleaning-up"],
    ["?lesson=file:mine.md", "choose its file under Learn"],
    ["?example=FuseOp", "There is no example for FuseOp."],
  ]) {
    await app.visit(query);
    await expect.poll(() => app.notice()).toContain(message);
  }
});

test("presents in large type, with keys for the passes and the lesson", async ({ app }) => {
  await app.visit("?lesson=fusion");
  await app.button("Present").click();
  const { keyboard } = app.page;
  const chosen = () => app.chosenStep();
  const line = app.region("After").locator(".cm-line").first();
  expect(await app.region("Module").isVisible()).toBe(false);
  expect(
    await line.evaluate((e) => Number.parseFloat(getComputedStyle(e).fontSize)),
  ).toBeGreaterThan(17);

  await keyboard.press("ArrowRight");
  expect(await chosen()).toContain("AnnotateTIROpPattern");
  await app.region("After").getByRole("textbox").focus();
  for (let i = 0; i < 3; i++) await keyboard.press("ArrowLeft");
  expect(await chosen()).toBe("Whole run");
  await keyboard.press("PageDown");
  expect(await lesson(app).textContent()).toContain("2 of 5");
  await keyboard.press("Escape");
  expect(await app.region("Module").isVisible()).toBe(true);
});

test("fits an iframe, and stores nothing", async ({ app }) => {
  await app.visit("?mode=embed&example=FuseTIR&theme=dark");
  const address = app.page.url();
  const course = new URL("course.html", address).href;
  const body = `<iframe src="${address}" width="640" height="480"></iframe>`;
  await app.page
    .context()
    .route(course, (route) => route.fulfill({ contentType: "text/html", body }));
  await app.page.goto(course);
  const frame = app.page.frameLocator("iframe");
  await frame.locator("[aria-current=step]", { hasText: "FuseTIR" }).waitFor();
  expect(await frame.locator("html").evaluate((e) => [e.scrollWidth, e.scrollHeight])).toEqual([
    640, 480,
  ]);
  expect(await frame.getByLabel("Module source").isVisible()).toBe(false);
  await frame.getByRole("button", { name: "Show the module" }).click();
  await frame.getByLabel("Module source").fill(smallModule);
  await expect.poll(() => frame.getByLabel("Module after").textContent()).toContain("multiply");
  await app.page.goto(address);
  expect(await app.page.evaluate(() => Object.keys(localStorage))).toEqual([]);
  expect(await app.page.evaluate(() => indexedDB.databases())).toEqual([]);
});
