import type { Range } from "../../../wasm/src/types.ts";

/** Whether something with these origins came from the selected source. */
export const isSelected = (origins: Range[], selection: Range[] | null) =>
  selection?.some(({ from, to }) =>
    origins.some((origin) => origin.from < to && from < origin.to),
  ) ?? false;
