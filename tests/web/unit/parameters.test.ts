// The addresses that course pages and scripts have written. Add to these, and never take away.

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MockTab } from "./mock-browser.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers().unstubAllGlobals());

test.for<[string, object]>([
  ["#module=a%20b&passes=C()", { module: "a b", passes: "C()" }],
  ["#passes=C()", { module: expect.stringContaining("R.matmul"), passes: "C()" }],
  ["?lesson=fusion", { lesson: "Fusion" }],
  ["?example=FuseOps", { lesson: "FuseOps" }],
  ["?mode=edit", { mode: "edit" }],
  ["?mode=present", { mode: "present" }],
  ["?mode=embed", { mode: "embed" }],
  ["?theme=dark", { theme: "dark" }],
  ["?theme=light", { theme: "light" }],
])("opens %s", async ([address, expected]) => {
  const page = await new MockTab(address).load();
  expect({
    ...page.store.input.value,
    lesson: page.reading.value?.lesson.title,
    mode: page.shownMode.value,
    theme: document.documentElement.dataset.theme,
  }).toMatchObject(expected);
});
