// Copying, the theme and the search key; and the start of it all.

const THEME_KEY = "memtend-theme";
const COPIED_MS = 1500;

// A browser may refuse storage to a local file. The choice then lasts as long as the page.
function storedTheme(theme) {
  try {
    if (theme) localStorage.setItem(THEME_KEY, theme);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return null;
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  storedTheme(dataset.theme);
}

// navigator.clipboard would be absent where the report is served over plain HTTP.
function copyText(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied;
}

// A button copies the command before it, or else the address of its row.
function copy(event) {
  const button = event.target.closest("button.copy");
  if (!button) return;
  const command = button.parentElement.querySelector(".command");
  const text = command?.textContent ?? `${location.href.split("#")[0]}#${button.closest(".row").id}`;
  const outcome = copyText(text) ? "Copied" : "Not copied";
  const status = document.getElementById("status");
  status.textContent = `${outcome}: ${text}`;
  button.dataset.label ??= button.textContent;
  button.textContent = outcome;
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_MS);
}

function searchOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  if (!lists.has(currentView)) go("#facts");
  currentView.querySelector("[name=q]").focus();
}

if (storedTheme()) document.documentElement.dataset.theme = storedTheme();
// Nothing is laid out until the views are hidden: with thousands of logs that would take many seconds.
document.documentElement.classList.add("loading", "scripted");
addEventListener("DOMContentLoaded", () => {
  document.documentElement.classList.remove("loading");
  document.getElementById("theme").addEventListener("click", switchTheme);
  addEventListener("click", copy);
  addEventListener("keydown", searchOnSlash);
  startNavigation();
});
