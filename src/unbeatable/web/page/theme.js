// Light or dark: as the device is, unless the player has chosen the other.

import { $ } from "./dom.js";
import { recall, remember } from "./storage.js";

const deviceIsDark = matchMedia("(prefers-color-scheme: dark)");
const usual = () => (deviceIsDark.matches ? "dark" : "light");
const theme = () => recall("theme") ?? usual();

function apply() {
  document.documentElement.style.colorScheme = theme();
  $("theme").setAttribute("aria-pressed", theme() === "dark");
  const { backgroundColor } = getComputedStyle(document.body);
  document.querySelector('[name="theme-color"]').content = backgroundColor;
}

$("theme").addEventListener("click", () => {
  const other = theme() === "dark" ? "light" : "dark";
  remember("theme", other === usual() ? null : other);
  apply();
});
deviceIsDark.addEventListener("change", apply);
apply();
