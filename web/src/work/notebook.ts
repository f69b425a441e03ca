import { parseJson } from "../../../wasm/src/link/workspace.ts";

/**
 * A Jupyter notebook's code cells, each under `# %%`, which can be read and edited as its JSON
 * cannot. Undefined for any other text, and for a damaged notebook, of which the core says where.
 */
export function scriptOfNotebook(text: string): string | undefined {
  const { cells } = Object(/^\s*\{/.test(text) ? parseJson(text) : null);
  if (!Array.isArray(cells)) return undefined;
  return cells
    .filter((cell) => cell?.cell_type === "code")
    .map(({ source }) => `# %%\n${[source].flat().join("").trimEnd()}\n`)
    .join("\n");
}
