// Finds where a name in printed TVMScript is defined. The printer puts each statement on one line
// and gives variables that are in scope together different names, so the text is enough.

export interface Spot {
  /** Both from 0. */
  line: number;
  column: number;
}

const NAME = /\p{ID_Continue}+/gu;
const TARGETS = /^ *(?:for )?[\p{ID_Continue}, ]+?(?=: | = | in )/u;

/** The name at a column, and whether it is a global function's. Operators and keywords are none. */
export function nameAt(text: string, column: number) {
  const word = [...text.matchAll(NAME)].find(
    ({ index, 0: name }) => index <= column && column <= index + name.length,
  );
  if (!word) return null;
  const [head, tail] = [text.slice(0, word.index), text.slice(word.index + word[0].length)];
  const isGlobal = /\b(cls|Module)\.$/.test(head);
  if ((head.endsWith(".") && !isGlobal) || tail.startsWith("=")) return null;
  return { name: word[0], isGlobal };
}

/** Null where the lines do not define it. */
export function findDefinition(lines: string[], use: Spot): Spot | null {
  const used = nameAt(lines[use.line] ?? "", use.column);
  if (!used) return null;
  const { name, isGlobal } = used;
  if (isGlobal) {
    const line = lines.findIndex((text) => text.startsWith(`    def ${name}(`));
    return line < 0 ? null : { line, column: "    def ".length };
  }
  for (let line = use.line; line >= 0; line--) {
    const text = lines[line] as string;
    const column = columnDefining(text, name);
    if (column >= 0) return { line, column };
    if (/^( {4})?def /.test(text)) break;
  }
  return null;
}

function columnDefining(text: string, name: string): number {
  if (/^ *def /.test(text)) {
    return text.search(new RegExp(`(?<=def )${name}\\(|(?<=\\(|, )${name}: `, "u"));
  }
  const targets = TARGETS.exec(text)?.[0] ?? "";
  return [...targets.matchAll(NAME)].find(([target]) => target === name)?.index ?? -1;
}
