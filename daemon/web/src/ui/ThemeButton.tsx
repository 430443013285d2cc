import { SunMoon } from "lucide-react";
import { IconButton } from "./IconButton";

const themeKey = "weft.theme";

/** Follows the system until a theme has been chosen. */
export function applyTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = applyTheme;
  document.documentElement.dataset.theme = localStorage.getItem(themeKey) ?? (system.matches ? "dark" : "light");
}

function switchTheme() {
  localStorage.setItem(themeKey, document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}

export const ThemeButton = () => <IconButton icon={SunMoon} label="Switch theme" onClick={switchTheme} />;
