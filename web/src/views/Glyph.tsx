import type { LucideIcon } from "lucide-preact";
import { useMemo } from "preact/hooks";

/** An icon in a list that each edit renders again. It is most of the list's work, so it is kept. */
export function Glyph({ icon: Icon, size }: { icon: LucideIcon; size: number }) {
  return useMemo(() => <Icon size={size} />, [Icon, size]);
}
