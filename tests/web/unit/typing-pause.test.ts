import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TYPING_PAUSE_MILLISECONDS, watchTyping } from "../../../web/src/state/typing-pause.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.for(["keydown", "beforeinput"])("waits out the pause from the latest %s", (type) => {
  const page = new EventTarget();
  const restOfPause = watchTyping(page);
  page.dispatchEvent(new Event(type));
  vi.advanceTimersByTime(50);
  page.dispatchEvent(new Event(type));
  vi.advanceTimersByTime(20);
  expect(restOfPause()).toBe(TYPING_PAUSE_MILLISECONDS - 20);
  vi.advanceTimersByTime(TYPING_PAUSE_MILLISECONDS);
  expect(restOfPause()).toBe(0);
});

test("does not wait after a click", () => {
  const page = new EventTarget();
  const restOfPause = watchTyping(page);
  page.dispatchEvent(new Event("click"));
  expect(restOfPause()).toBe(0);
});
