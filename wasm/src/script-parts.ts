// Finds functions and dataflow blocks in a module as the core prints it, by their indentation.

type Change = (text: string) => string;

/** `change` sees each match at the left margin. */
function mapIndented(module: string, pattern: RegExp, change: Change): string {
  return module.replace(pattern, (part: string, margin: string) => {
    const given = `${part.replaceAll(new RegExp(`^${margin}`, "gm"), "")}\n`;
    const changed = change(given);
    return changed === given ? part : changed.trimEnd().replace(/^(?=.)/gm, margin);
  });
}

export function mapFunctions(module: string, change: Change): string {
  return mapIndented(module, /^( {4})@R\.function.*\n.*(?:\n+\1 .*)*/gm, change);
}

export function mapDataflowBlocks(module: string, change: Change): string {
  return mapIndented(module, /^( +)with R\.dataflow\(\):(?:\n+\1 .*)*/gm, change);
}
