import { computed, signal } from "@preact/signals";
import { browserZone } from "../../lib/calendar.ts";
import { theme } from "../../state/theme.ts";

export const MAX_HEIGHT = 640;

/** Maps the style names of MCP Apps to Gofer's own. */
const VARIABLES = {
  "--color-background-primary": "--raised",
  "--color-background-secondary": "--inset",
  "--color-text-primary": "--ink",
  "--color-text-secondary": "--muted",
  "--color-text-danger": "--clay",
  "--color-border-primary": "--line",
  "--font-sans": "--sans",
  "--font-mono": "--mono",
};

const darkness = matchMedia("(prefers-color-scheme: dark)");
const system = signal(darkness.matches ? "dark" : "light");
darkness.addEventListener("change", ({ matches }) => system.value = matches ? "dark" : "light");

export const scheme = computed(() => theme.value === "system" ? system.value : theme.value);

/** What a view is told about where it is shown. */
export function context(frame: HTMLElement) {
  const style = getComputedStyle(frame);
  const variables = Object.entries(VARIABLES).map(([as, own]) => [as, style.getPropertyValue(own)]);
  return {
    theme: scheme.value,
    styles: { variables: Object.fromEntries(variables) },
    displayMode: "inline",
    availableDisplayModes: ["inline"],
    containerDimensions: { width: frame.clientWidth, maxHeight: MAX_HEIGHT },
    locale: navigator.language,
    timeZone: browserZone,
    platform: "web",
  };
}
