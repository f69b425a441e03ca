import { quote } from "shlex";
import type { Input } from "../core/service.ts";

/**
 * For a POSIX shell. The module is a here-document, in which nothing is expanded. Null where a text
 * has a control character: a terminal takes that as a key, whatever the quoting.
 */
export function asCommand({ module, passes }: Input, showMeta: boolean): string | null {
  if (/[^\P{Cc}\n\t]/u.test(module + passes)) return null;
  let end = "MODULE";
  for (let count = 2; module.includes(end); count++) end = `MODULE_${count}`;
  const flags = `--passes ${quote(passes.trimEnd())}${showMeta ? " --show-meta" : ""}`;
  return `relax-opt ${flags} <<'${end}'\n${module.replace(/\n$/, "")}\n${end}\n`;
}
