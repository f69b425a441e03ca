// What is written on a drawing. All text is monospaced, so a worker can measure it by counting.

import type { Side } from "../diff/align.ts";
import type { Box, Point } from "./geometry.ts";
import type { Sketch, SketchNode } from "./sketch.ts";

/** Before the name of whatever has changed. */
export const SIGNS: Record<Side, string> = { before: "−", after: "+" };

/** At the two sizes in graph.css. */
export const CHARACTER_WIDTH = { large: 7.9, small: 6.7 };
const LONGEST_TEXT = 32;

/** Small text, and the patch that keeps lines from running through it. */
export interface Caption {
  text: string;
  box: Box;
}

/** Also replaces what XML cannot hold, for the sake of the exported file. */
export function fitted(text: string, length = LONGEST_TEXT): string {
  const characters = [...text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")];
  return characters.length > length
    ? `${characters.slice(0, length - 1).join("")}…`
    : characters.join("");
}

export function captionAt({ x, y }: Point, text: string): Caption {
  const width = text.length * CHARACTER_WIDTH.small + 4;
  return { text, box: { x: x - width / 2, y: y - 7, width, height: 14 } };
}

export function detailOf({ listed: [first, ...others] }: SketchNode): string {
  if (first === undefined) return "";
  return `with ${fitted(first, 28)}${others.length > 0 ? ` and ${others.length} more` : ""}`;
}

/** A tuple's fields may leave a node with several shapes. */
export function shapeOf(node: number, { edges }: Sketch): string {
  const labels = edges.filter(({ from, label }) => from === node && label !== "");
  const shapes = [...new Set(labels.map(({ label }) => label))];
  return shapes.length > 2 ? "…" : fitted(shapes.join(" "));
}
