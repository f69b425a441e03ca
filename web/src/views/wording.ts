import { isComparison } from "../core/session.ts";
import type { Result } from "../state/store.ts";

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export function bytesText(bytes: number | null): string {
  if (bytes === null) return "symbolic";
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** In at most four letters. */
export const briefly = (count: number) => compact.format(count).toLowerCase();

/** State 0 is the input, and state k follows step k, unless the states are not those of one run. */
export function stateName({ steps, input }: Result, state: number): string {
  if (isComparison(input)) return `the ${state === 0 ? "first" : "second"} result`;
  if (input.dump) return input.dump[state]?.name ?? "";
  return state === 0 ? "the input" : `after ${steps[state - 1]?.name}`;
}
