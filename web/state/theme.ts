import { stored } from "../lib/stored.ts";

export const THEMES = { system: "System", light: "Light", dark: "Dark" };
export const theme = stored("theme", "system");

export function applyTheme() {
  theme.subscribe((name) => document.documentElement.dataset.theme = name);
}
