import { Copy, Download } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { isComparison } from "../core/session.ts";
import { isChange, lineCount, type Side } from "../diff/align.ts";
import { copy } from "../share/clipboard.ts";
import { download } from "../state/files.ts";
import { type Result, store } from "../state/store.ts";
import { IconButton } from "./IconButton.tsx";

const TITLES = { before: "Before", after: "After" };
const COMPARED = { before: "First", after: "Second" };
const SIGNS = { before: "−", after: "+" };

/** Where the states are not those of one run of our passes. */
function sourceOf({ input, choice, comparison }: Result, side: Side): string | undefined {
  if (input.dump) {
    const [before, after] = choice === "all" ? [0, -1] : [choice, choice + 1];
    return input.dump.at({ before, after }[side])?.name;
  }
  if (!isComparison(input)) return undefined;
  const differing = input.secondModule === undefined ? "pipeline" : "module";
  const subject = `from the ${side === "before" ? "first" : "second"} ${differing}`;
  const isSame = side === "after" && comparison.whole.before === comparison.whole.after;
  return isSame ? `${subject}: no difference` : subject;
}

function captionOf({ steps, choice, comparison }: Result, side: Side): string {
  const step = choice === "all" ? undefined : steps[choice];
  if (comparison[side] === "") return "no such function here";
  if (side === "before" && comparison.isBeforeAsWritten) return "the input, as written";
  if (side === "before") return step?.name ?? "the input, as parsed";
  const ran = steps.filter(({ status }) => status === "changed" || status === "unchanged").length;
  const subject = step?.name ?? `${ran} ${ran === 1 ? "pass" : "passes"}`;
  if (comparison.whole.before === comparison.whole.after) return `${subject}: no change`;
  return comparison.before === comparison.after
    ? `${subject}: no change in what is shown`
    : subject;
}

export function PaneHeader({ side, children }: { side: Side; children?: ComponentChildren }) {
  const result = store.result.value;
  const title = (result && isComparison(result.input) ? COMPARED : TITLES)[side];
  const text = result?.comparison.whole[side] ?? "";
  const changedLines = (result?.comparison.rows ?? [])
    .filter(isChange)
    .reduce((total, row) => total + lineCount(row[side]), 0);
  return (
    <header class="bar">
      <h2>{title}</h2>
      {changedLines > 0 && (
        <span class="count" title="Lines that differ">
          {SIGNS[side] + changedLines}
        </span>
      )}
      <span class="caption">
        {result
          ? (sourceOf(result, side) ?? captionOf(result, side))
          : store.busy.value && "Starting the compiler…"}
      </span>
      {children}
      <IconButton
        icon={Copy}
        label={`Copy ${side}`}
        unavailable={!result}
        onClick={() => copy(title, text)}
      />
      <IconButton
        icon={Download}
        label={`Download ${side}`}
        unavailable={!result}
        onClick={() =>
          result?.language === "relay"
            ? download(`${side}.relay`, text, "text/plain")
            : download(`${side}.py`, text)
        }
      />
    </header>
  );
}
