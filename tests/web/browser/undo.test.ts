import { expect } from "vitest";
import { smallModule } from "../modules.ts";
import { test } from "./playground.ts";
import { moduleOf, paste, workOf } from "./sharing.ts";

test("undoes a dropped file, but never into other work", async ({ app }) => {
  const undone = async () => {
    await app.editor("Module source").press("ControlOrMeta+z");
    return moduleOf(app);
  };
  await app.open(smallModule);
  await app.drop("model.py", "# dropped");
  await expect.poll(() => app.notice()).toContain("Opened");
  expect(await undone()).toBe(smallModule);

  await app.write("Module source", "# mine");
  await app.open("# sent");
  expect(await undone()).toBe("# sent");
  await app.page.goBack();
  await expect.poll(() => moduleOf(app)).toBe("# mine");
  expect(await undone()).toBe("# mine");

  await app.visit("?lesson=cleaning-up");
  await app.write("Module source", "# tried");
  await app.button("Next part of the lesson").click();
  const step = await moduleOf(app);
  expect(await undone()).toBe(step);
});

test("one Undo takes back a paste of Relay, and the passes that came with it", async ({ app }) => {
  await app.open();
  const { module, passes } = await workOf(app);
  await paste(app, "def @main(%x: Tensor[(2), float32]) {\n  nn.relu(%x)\n}");
  await expect.poll(() => app.notice()).toContain("the passes are now Relay's");
  await app.button("Undo").click();
  await app.settled();
  expect(await workOf(app)).toMatchObject({ module, passes });
});

test("a whole module pasted into the untouched starter replaces it", async ({ app }) => {
  const pasteInEditor = async (text: string) => {
    await app.editor("Module source").getByText("unused").click();
    await paste(app, text);
    await app.settled();
    return moduleOf(app);
  };
  await app.open();
  const starter = await moduleOf(app);
  expect(await pasteInEditor(smallModule)).toBe(smallModule);
  await app.editor("Module source").press("ControlOrMeta+z");
  expect(await moduleOf(app)).toBe(starter);

  // Some lines go in at the cursor, and so does anything once the text is the user's own.
  expect(await pasteInEditor("a = R.exp(x)\nb = R.exp(a)\n")).toMatch(/R.matmul.*R.exp\(a\)/s);
  await app.editor("Module source").press("ControlOrMeta+End");
  await paste(app, smallModule);
  expect(await moduleOf(app)).toMatch(/R.exp\(a\).*total/s);
});
