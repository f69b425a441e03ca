import { Circle, CircleDashed, CircleSlash, CircleX, Dot } from "lucide-preact";
import type { Row } from "../../pipeline/rail.ts";
import { Glyph } from "../Glyph.tsx";

/** The style sheet fills the circle of a step that changed something. */
const ICONS = {
  changed: Circle,
  unchanged: Circle,
  failed: CircleX,
  skipped: CircleDashed,
  off: CircleSlash,
  line: Dot,
};

export function StatusIcon({ status }: Pick<Row, "status">) {
  return (
    <span class={`status ${status}`}>
      <Glyph icon={ICONS[status]} size={14} />
    </span>
  );
}
