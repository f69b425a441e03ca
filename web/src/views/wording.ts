import type { Result } from "../state/store.ts";

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export function bytesText(bytes: number | null): string {
  if (bytes === null) return "symbolic";
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** State 0 is the input, and state k follows step k. */
export const stateName = ({ steps }: Result, state: number) =>
  state === 0 ? "the input" : `after ${steps[state - 1]?.name}`;
