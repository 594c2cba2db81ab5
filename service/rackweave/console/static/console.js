// Conveniences: previews while typing, the theme switch, the time zone and arrow keys.
// All forms and links also work without it.

import { root as consoleRoot } from "./addresses.js";
import { refresh } from "./live.js";

const TYPING_PAUSE = 200;
let typing;

const queryOf = (form) => String(new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));

function preview(form) {
  // Until the new preview arrives, these buttons would submit the form's previous values.
  for (const button of document.querySelectorAll("[data-commits]")) button.disabled = true;
  document.querySelector("main > [role=alert]")?.remove(); // It was about what the form said before.
  history.replaceState(null, "", `${form.getAttribute("action")}?${queryOf(form)}`);
  clearTimeout(typing);
  typing = setTimeout(refresh, TYPING_PAUSE);
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-preview]")) preview(target.form);
  if (target.matches("[data-ticks-all]")) {
    for (const box of document.querySelectorAll(".tick")) box.checked = target.checked;
  }
});

// Preview what was typed before this script loaded, or what the browser restored.
for (const form of document.querySelectorAll("form[data-preview]")) {
  const served = form.cloneNode(true);
  served.reset();
  if (queryOf(form) !== queryOf(served)) preview(form);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches("[data-preview]")) {
    event.preventDefault();
    preview(form);
  } else if (form.getAttribute("method") === "post") {
    // A double click must not start two of a thing.
    if (performance.now() - (form.sentAt ?? -Infinity) < 3000) event.preventDefault();
    else form.sentAt = performance.now();
  }
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-switch-theme]")) switchTheme();
  const link = event.target.closest("a[data-in-place]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.replaceState(null, "", link.href);
    refresh();
  }
});

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  // The cookie lets the server render the next page in this theme. The system's theme needs none.
  remember("theme", root.dataset.theme, system);
}

/** Tells the server of a preference, in a cookie. The default needs none. */
function remember(name, value, byDefault) {
  const seconds = value === byDefault ? 0 : 365 * 86_400;
  const path = consoleRoot.slice(0, -1) || "/";
  document.cookie = `rackweave_${name}=${value}; path=${path}; max-age=${seconds}; samesite=lax`;
}

// The server reads and shows times in this zone.
remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC");

// Tab goes from one group to the next, and the arrow keys within one, such as a chassis's slots.
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const links = [...(event.target.closest("[data-arrows]")?.querySelectorAll("a") ?? [])];
  if (step && links.length && !event.altKey) {
    event.preventDefault();
    links[links.indexOf(event.target) + step]?.focus();
  }
});

document.querySelector(".side nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
