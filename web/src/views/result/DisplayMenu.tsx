import { Settings2 } from "lucide-preact";
import { wrapsLines } from "../../state/layout.ts";
import { isEmbedded } from "../../state/mode.ts";
import { store } from "../../state/store.ts";
import { chooseTheme, THEMES, theme } from "../../state/theme.ts";
import { Dropdown } from "../Dropdown.tsx";
import { DialectSelect } from "./DialectSelect.tsx";

const wrapping = {
  get value() {
    return wrapsLines.value;
  },
  set value(wraps: boolean) {
    store.wrap.value = wraps;
  },
};

const SWITCHES = {
  "Long lines": [
    ["Wrap long lines", wrapping],
    ["Fold unchanged types and parameters", store.foldsTypes],
    ["Hide type annotations", store.hidesTypes],
  ],
  Changes: [
    ["Fold unchanged lines", store.foldsUnchanged],
    ["Ignore renumbering and moves", store.ignoresNumbers],
    ["Hide unchanged steps", store.hidesUnchangedSteps],
  ],
  Printing: [
    ["Show the input as written", store.showsSource],
    ["Print the values of constants", store.showMeta],
  ],
} as const;

/** Those that leave something out, or print it otherwise, are easy to forget. */
const countInEffect = () =>
  [
    store.hidesTypes,
    store.ignoresNumbers,
    store.hidesUnchangedSteps,
    store.showsSource,
    store.showMeta,
    store.dialect,
  ].filter(({ value }) => value).length;

export function DisplayMenu() {
  return (
    <Dropdown icon={Settings2} label="Display" badge={countInEffect()}>
      {() => <Options />}
    </Dropdown>
  );
}

function Options() {
  return (
    <div class="options">
      {Object.entries(SWITCHES).map(([legend, switches]) => (
        <fieldset key={legend}>
          <legend>{legend}</legend>
          {switches.map(([label, setting]) => (
            <label key={label}>
              <input
                type="checkbox"
                checked={setting.value}
                onChange={({ currentTarget }) => {
                  setting.value = currentTarget.checked;
                }}
              />
              {label}
            </label>
          ))}
          {legend === "Printing" && <DialectSelect />}
        </fieldset>
      ))}
      {!isEmbedded && (
        <fieldset>
          <legend>Theme</legend>
          <div class="segmented">
            {THEMES.map((name) => (
              <button
                key={name}
                type="button"
                aria-pressed={theme.value === name}
                onClick={() => chooseTheme(name)}
              >
                {name.replace(/^./, (first) => first.toUpperCase())}
              </button>
            ))}
          </div>
        </fieldset>
      )}
    </div>
  );
}
