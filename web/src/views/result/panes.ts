import { signal } from "@preact/signals";
import type { DiffView } from "../../editor/diff-view.ts";

/** Before and After, while they are on screen, for the controls around them. */
export const panes = signal<DiffView | null>(null);
