import { resize, type Size, sizeOf } from "../state/layout.ts";

const KEY_STEPS: Record<string, number> = {
  ArrowUp: -3,
  ArrowLeft: -3,
  ArrowDown: 3,
  ArrowRight: 3,
  Home: -100,
  End: 100,
};

interface Props {
  size: Size;
  label: string;
  /** Whether it moves up and down, and not sideways. */
  isLevel?: boolean;
  /** Percentages of its parent. */
  range: [least: number, most: number];
}

/** The percentage of its parent that lies before a point, by default the splitter itself. */
function percentAt(splitter: HTMLElement, isLevel: boolean, point?: { x: number; y: number }) {
  const whole = (splitter.parentElement as HTMLElement).getBoundingClientRect();
  const { x, y } = point ?? splitter.getBoundingClientRect();
  return 100 * (isLevel ? (y - whole.y) / whole.height : (x - whole.x) / whole.width);
}

export function Splitter({ size, label, isLevel = false, range: [least, most] }: Props) {
  const moveTo = (percent: number) => resize(size, Math.min(most, Math.max(least, percent)));
  return (
    <hr
      class={`splitter ${size}-size`}
      tabIndex={0}
      title="Drag to resize, or double-click to reset"
      aria-label={label}
      aria-orientation={isLevel ? "horizontal" : "vertical"}
      aria-valuemin={least}
      aria-valuemax={most}
      aria-valuenow={Math.round(sizeOf(size) ?? (least + most) / 2)}
      onDblClick={() => resize(size, undefined)}
      onKeyDown={(event) => {
        const step = KEY_STEPS[event.key];
        if (step) moveTo(percentAt(event.currentTarget, isLevel) + step);
        else if (event.key === "Enter") resize(size, undefined);
      }}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX: x, clientY: y }) => {
        if (currentTarget.hasPointerCapture(pointerId))
          moveTo(percentAt(currentTarget, isLevel, { x, y }));
      }}
    />
  );
}

/** As a value for the style sheet, which has a default for each. */
export function sizeStyle(size: Size): string | undefined {
  const percent = sizeOf(size);
  return percent === undefined ? undefined : `${percent}%`;
}
