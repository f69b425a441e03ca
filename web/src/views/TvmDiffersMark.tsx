import { EqualNot } from "lucide-preact";
import { Glyph } from "./Glyph.tsx";

/** Beside a count of notes, of which one says that TVM gives another result. */
export function TvmDiffersMark() {
  return (
    <small
      class="tvm-differs-mark"
      role="img"
      aria-label="TVM differs"
      title="TVM differs here; a note says how"
    >
      <Glyph icon={EqualNot} size={11} />
      TVM
    </small>
  );
}
