import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { floatBy } from "./float.ts";
import { Glyph } from "./Glyph.tsx";

interface Props {
  icon: LucideIcon;
  label: string;
  /** What the button shows beside its icon; by default the label. */
  text?: string | null;
  badge?: number;
  isAccented?: boolean;
  children: (close: () => void) => ComponentChildren;
}

export type Choice = readonly [label: string, hint: string, action: () => unknown];

export function DropdownChoices({
  choices,
  close,
}: {
  choices: readonly Choice[];
  close: () => void;
}) {
  return (
    <>
      {choices.map(([label, hint, action]) => (
        <button
          key={label}
          type="button"
          class="dropdown-choice"
          onClick={() => {
            close();
            action();
          }}
        >
          {label} <small>{hint}</small>
        </button>
      ))}
    </>
  );
}

/** A popover, so the browser sees to Escape, clicks outside, and the order of focus. */
export function Dropdown({ icon, label, text = label, badge = 0, isAccented, children }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (isOpen)
      return floatBy(button.current as Element, panel.current as HTMLElement, "bottom-end");
  }, [isOpen]);
  return (
    <>
      <button
        type="button"
        class={`${text === null ? "icon-button" : "text-button"}${isAccented ? " accent" : ""}`}
        title={label}
        aria-label={[label, text !== label && text, badge].filter(Boolean).join(" ")}
        popovertarget={id}
        ref={button}
      >
        <Glyph icon={icon} size={15} />
        {text && <span>{text}</span>}
        {badge > 0 && <small class="badge"> {badge}</small>}
      </button>
      <div
        id={id}
        ref={panel}
        class="dropdown"
        popover="auto"
        onBeforeToggle={({ newState }) => setOpen(newState === "open")}
      >
        {isOpen && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}
