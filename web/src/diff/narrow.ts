// Leaves out of a printed module what the reader has chosen not to see.

import { type Outlined, typesIn } from "./outlined.ts";

/** Empty where the module has no such function. */
export function onlyFunction(module: Outlined, name: string): string {
  const found = module.functionNamed(name);
  if (!found) return "";
  const { from, to } = module.linesAround(found);
  return `${module.lines.slice(from, to).join("\n")}\n`;
}

/** The types of bindings, parameters and results. A type that is an operand, as `out_sinfo` is, stays. */
export function withoutAnnotations({ text, outline }: Outlined): string {
  let kept = "";
  let copied = 0;
  for (const { lead, from, to } of typesIn(outline, { from: 0, to: text.length })) {
    if (lead === from) continue;
    kept += text.slice(copied, lead);
    copied = to;
  }
  return kept + text.slice(copied);
}
