import { EyeOff, FileCode, Hash, RemoveFormatting } from "lucide-preact";
import { store } from "../state/store.ts";
import { DialectSelect } from "./DialectSelect.tsx";
import { IconButton } from "./IconButton.tsx";
import { ViewSelect } from "./ViewSelect.tsx";

const SWITCHES = [
  { icon: EyeOff, label: "Hide unchanged steps", setting: store.hidesUnchangedSteps },
  { icon: RemoveFormatting, label: "Hide type annotations", setting: store.hidesTypes },
  { icon: Hash, label: "Ignore renumbering and moves", setting: store.ignoresNumbers },
  { icon: FileCode, label: "Show the input as written", setting: store.showsSource },
];

export function ViewOptions() {
  const only = store.onlyFunction.value;
  const present = store.result.value?.comparison.functions ?? [];
  // The choice outlasts steps in which the function does not exist.
  const names = only === "" || present.includes(only) ? present : [only, ...present];
  const view = store.resultView.value;
  // Only the first switch concerns more than the text.
  const switches = view === "text" ? SWITCHES : SWITCHES.slice(0, 1);
  return (
    <div class="view-options">
      <select
        aria-label="Function"
        hidden={view !== "text" && view !== "graphs"}
        class={only === "" ? undefined : "filtering"}
        value={only}
        onChange={({ currentTarget }) => {
          store.onlyFunction.value = currentTarget.value;
        }}
      >
        <option value="">All functions</option>
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      {view === "text" && <DialectSelect />}
      {switches.map(({ icon, label, setting }) => (
        <IconButton
          key={label}
          icon={icon}
          label={label}
          pressed={setting.value}
          onClick={() => {
            setting.value = !setting.value;
          }}
        />
      ))}
      <ViewSelect />
    </div>
  );
}
