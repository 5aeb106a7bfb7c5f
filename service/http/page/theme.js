// Runs before the first paint, so that a chosen theme never flashes the other one.

const THEME_KEY = "deskhand.theme";

// A browser may forbid storage, in a frame or for a local file. The value then lasts as long as the page.
function stored(area, key, value) {
  try {
    if (value === null) window[area].removeItem(key);
    else if (value !== undefined) window[area].setItem(key, value);
    return window[area].getItem(key);
  } catch {
    return value ?? null;
  }
}

function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (document.documentElement.dataset.theme || system) === "dark" ? "light" : "dark";
  // Toggling back to the system's theme means following the system again.
  document.documentElement.dataset.theme = stored("localStorage", THEME_KEY, next === system ? null : next) ?? "";
}

document.documentElement.dataset.theme = stored("localStorage", THEME_KEY) ?? "";
