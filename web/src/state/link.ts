import type { Input } from "../core/service.ts";
import { edit, editWithUndo } from "./store.ts";

/** Reads `#module=…&passes=…`. A module with no passes means an empty pipeline. */
export function readFragment(fragment: string): Partial<Input> | null {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const module = fields.get("module");
  const passes = fields.get("passes");
  if (module !== null) return { module, passes: passes ?? "" };
  return passes === null ? null : { passes };
}

export function followLinks() {
  const opened = readFragment(location.hash);
  if (opened) edit(opened);
  addEventListener("hashchange", () => {
    const followed = readFragment(location.hash);
    if (followed) editWithUndo(followed, "Opened the link.");
  });
}
