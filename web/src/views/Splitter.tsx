const MIN_PERCENT = 12;
const MAX_PERCENT = 75;
const KEY_STEPS: Record<string, number> = { ArrowUp: -4, ArrowDown: 4, Home: -100, End: 100 };

interface Props {
  /** The height of what is above, as a share of the window's. */
  percent: number;
  onChange: (percent: number) => void;
}

export function Splitter({ percent, onChange }: Props) {
  const moveBy = (step: number) =>
    onChange(Math.min(MAX_PERCENT, Math.max(MIN_PERCENT, percent + step)));
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label="Height of the module and passes"
      aria-valuemin={MIN_PERCENT}
      aria-valuemax={MAX_PERCENT}
      aria-valuenow={Math.round(percent)}
      onKeyDown={(event) => moveBy(KEY_STEPS[event.key] ?? 0)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        moveBy((100 * (clientY - currentTarget.getBoundingClientRect().top)) / innerHeight);
      }}
    />
  );
}
