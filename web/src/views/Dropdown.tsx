import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";

interface Props {
  icon: LucideIcon;
  label: string;
  children: (close: () => void) => ComponentChildren;
}

type Choice = readonly [label: string, hint: string, action: () => unknown];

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
export function Dropdown({ icon: Icon, label, children }: Props) {
  const id = useId();
  const panel = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="text-button" aria-label={label} popovertarget={id}>
        <Icon size={15} />
        <span>{label}</span>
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
