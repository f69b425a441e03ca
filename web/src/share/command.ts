import { quote } from "shlex";
import type { Dialect } from "../../../wasm/src/types.ts";
import type { Input } from "../core/service.ts";

/**
 * For a POSIX shell. The module is a here-document, in which nothing is expanded. Null where a text
 * has a control character: a terminal takes that as a key, whatever the quoting.
 */
export function asCommand(
  { module, passes, moduleName = "" }: Input,
  showMeta: boolean,
  dialect: Dialect | "" = "",
): string | null {
  if (/[^\P{Cc}\n\t]/u.test(module + passes + moduleName)) return null;
  let end = "MODULE";
  for (let count = 2; module.includes(end); count++) end = `MODULE_${count}`;
  const flags = [
    ...(moduleName ? [`--module ${quote(moduleName)}`] : []),
    `--passes ${quote(passes.trimEnd())}`,
    ...(dialect ? [`--dialect ${dialect}`] : []),
    ...(showMeta ? ["--show-meta"] : []),
  ].join(" ");
  return `relax-opt ${flags} <<'${end}'\n${module.replace(/\n$/, "")}\n${end}\n`;
}
