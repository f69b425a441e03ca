/** Whether a text is another one, rather than an edit: under half of the lines are shared. */
export function isRewrite(old: string, text: string): boolean {
  const [oldLines, lines] = [new Set(old.split("\n")), new Set(text.split("\n"))];
  const shared = [...lines].filter((line) => oldLines.has(line)).length;
  return shared * 2 < Math.max(oldLines.size, lines.size);
}
