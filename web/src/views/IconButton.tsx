import type { LucideIcon } from "lucide-preact";
import { Glyph } from "./Glyph.tsx";

interface Props {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
  /** Stays focusable, so the keyboard keeps its place when a button runs out of use. */
  unavailable?: boolean;
  pressed?: boolean;
  expanded?: boolean;
}

export function IconButton({ icon, label, onClick, unavailable, pressed, expanded }: Props) {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-disabled={unavailable}
      aria-pressed={pressed}
      aria-expanded={expanded}
      onClick={unavailable ? undefined : onClick}
    >
      <Glyph icon={icon} size={15} />
    </button>
  );
}
