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
  /** It goes with its first click, and the second of a double click would hit what takes its place. */
  isFinal?: boolean;
}

export function IconButton(props: Props) {
  const { icon, label, onClick, unavailable, pressed, expanded, isFinal } = props;
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-disabled={unavailable}
      aria-pressed={pressed}
      aria-expanded={expanded}
      onClick={({ detail }) => unavailable || (isFinal && detail > 1) || onClick()}
    >
      <Glyph icon={icon} size={15} />
    </button>
  );
}
