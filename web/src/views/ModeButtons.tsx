import { Code, ExternalLink, Moon, Presentation, Sun, SunMoon } from "lucide-preact";
import { shownMode } from "../state/mode.ts";
import { store } from "../state/store.ts";
import { chooseTheme, theme } from "../state/theme.ts";
import { currentAddress } from "../work/history.ts";
import { IconButton } from "./IconButton.tsx";

const THEME_BUTTONS = {
  system: { icon: SunMoon, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

function openOutsideFrame() {
  const address = currentAddress();
  address.searchParams.set("mode", "edit");
  open(address, "_blank", "noopener");
}

export function ModeButtons() {
  const mode = shownMode.value;
  const { icon, next } = THEME_BUTTONS[theme.value];
  return (
    <>
      {mode !== "edit" && (
        <IconButton
          icon={Code}
          label="Show the module and passes"
          pressed={store.revealsInputs.value}
          onClick={() => {
            store.revealsInputs.value = !store.revealsInputs.value;
          }}
        />
      )}
      {mode === "embed" ? (
        <IconButton icon={ExternalLink} label="Open in a new tab" onClick={openOutsideFrame} />
      ) : (
        <>
          <IconButton
            icon={Presentation}
            label="Present"
            pressed={mode === "present"}
            onClick={() => {
              store.mode.value = mode === "present" ? "edit" : "present";
            }}
          />
          <IconButton
            icon={icon}
            label={`Theme: ${theme.value}. Switch to ${next}`}
            onClick={() => chooseTheme(next)}
          />
        </>
      )}
    </>
  );
}
