// The two sides of a comparison, function by function.

import type { OutlinedFunction, Range } from "../../../wasm/src/index.ts";
import type { Side } from "./align.ts";
import { type Outlined, typesIn } from "./outlined.ts";

export interface FunctionChange {
  name: string;
  isPrimFunc: boolean;
  status: "same" | "changed" | "added" | "removed";
}

/** Parameters that one chip stands for. */
export interface ParameterRun extends Range {
  count: number;
}

const SHORTEST_RUN = 4;

const byName = ({ outline }: Outlined) => new Map(outline.functions.map((own) => [own.name, own]));

/** Relax functions first, since they are what calls the others. */
export function functionChanges({ before, after }: Record<Side, Outlined>): FunctionChange[] {
  const [earlier, later] = [byName(before), byName(after)];
  const textOf = ({ text }: Outlined, { from, to }: Range) => text.slice(from, to);
  const statusOf = (old?: OutlinedFunction, now?: OutlinedFunction): FunctionChange["status"] => {
    if (!old || !now) return now ? "added" : "removed";
    return textOf(before, old) === textOf(after, now) ? "same" : "changed";
  };
  return [...new Map([...later, ...earlier, ...later]).values()]
    .map(({ name, isPrimFunc }) => ({
      name,
      isPrimFunc,
      status: statusOf(earlier.get(name), later.get(name)),
    }))
    .sort((a, b) => Number(a.isPrimFunc) - Number(b.isPrimFunc));
}

/** Each reaches from the end of the one before it, so it starts with a comma. The first is left out. */
function laterParameters({ text, outline }: Outlined, { parameters }: OutlinedFunction) {
  const ends = typesIn(outline, parameters).map(({ to }) => to);
  return ends.slice(1).map((to, index) => {
    const from = ends[index] as number;
    return { from, to, text: text.slice(from, to) };
  });
}

/** A model's signature is one line of many kilobytes, of which a pass changes little or nothing. */
export function unchangedParameters(module: Outlined, other: Outlined): ParameterRun[] {
  const twins = byName(other);
  return module.outline.functions.flatMap((own) => {
    if (own.parameters.count <= SHORTEST_RUN + 1) return [];
    const twin = twins.get(own.name);
    const known = twin && new Set(laterParameters(other, twin).map(({ text }) => text));
    const runs: ParameterRun[] = [];
    for (const { from, to, text } of laterParameters(module, own)) {
      if (known?.has(text) === false || text.includes("\n")) continue;
      const last = runs.at(-1);
      if (last?.to === from) Object.assign(last, { to, count: last.count + 1 });
      else runs.push({ from: from + ", ".length, to, count: 1 });
    }
    return runs.filter(({ count }) => count >= SHORTEST_RUN);
  });
}
