// Keeps a page's live parts up to date, by fetching the page again.

import { isSignIn, root } from "./addresses.js";

const SHORTEST_REST = 300;
// Pause this many times as long as the last fetch took, to limit a tab's load on a busy server.
const REST_FACTOR = 8;
const RETRY_PERIOD = 3000;

let latest = 0;
let timer, stream;
let dueAt = Infinity;
let restUntil = 0;
let isWanted = false;
let isBehind = false;

/** Brings the live parts up to date with the page's present address. */
export async function refresh() {
  const [own, address, began] = [++latest, location.href, performance.now()];
  try {
    const reply = await fetch(address, { signal: AbortSignal.timeout(30_000) });
    const text = await reply.text();
    if (own !== latest || address !== location.href) return; // A later refresh has begun.
    if (isSignIn(reply)) return location.reload();
    const page = new DOMParser().parseFromString(text, "text/html");
    if (page.getElementById("finished")) return location.reload(); // Its buttons must go.
    warn(update(page));
  } catch {
    if (own === latest) warn("the server does not answer");
  }
  const now = performance.now();
  restUntil = now + Math.max(SHORTEST_REST, Math.min(REST_FACTOR * (now - began), 10_000));
  if (period()) refreshIn(period());
}

/** Replaces the live parts that differ. Returns why the page may be out of date, if it may. */
function update(page) {
  const pairs = [...document.querySelectorAll("[data-live]")].map((part) => [part, page.getElementById(part.id)]);
  if (pairs.some(([, fresh]) => !fresh)) return page.querySelector("[role=alert]")?.textContent ?? "the server is not ready";
  document.body.dataset.refresh = page.body.dataset.refresh;
  const selection = getSelection();
  let warning = null;
  for (const [part, fresh] of pairs) {
    const twinOf = (element) =>
      element === part ? fresh : twinOf(element.parentElement)?.children[[...element.parentElement.children].indexOf(element)];
    for (const details of part.querySelectorAll("details")) twinOf(details)?.toggleAttribute("open", details.open);
    if (part.isEqualNode(fresh)) continue;
    // Replacing a part would swallow a click that is under way, or drop a selection.
    if (part.matches(":active")) refreshIn(0);
    else if (!selection.isCollapsed && selection.containsNode(part, true)) warning = "it is paused while text is selected";
    else replaceContents(part, fresh, twinOf);
  }
  return warning;
}

/** `twinOf` finds the element at the same place in `fresh`, which inherits focus and scrolling. */
function replaceContents(part, fresh, twinOf) {
  const focused = part.contains(document.activeElement) ? twinOf(document.activeElement) : null;
  const scrolled = [...part.querySelectorAll("*")]
    .filter((box) => box.scrollTop || box.scrollLeft || box.matches("[data-follow]"))
    .map((box) => [twinOf(box), box.scrollLeft, isFollowing(box) ? null : box.scrollTop]);
  const ticked = new Set([...part.querySelectorAll(".tick:checked")].map((box) => box.value));
  for (const box of fresh.querySelectorAll(".tick")) box.checked = ticked.has(box.value);
  part.hidden = fresh.hidden;
  part.replaceChildren(...fresh.childNodes);
  for (const [box, left, top] of scrolled) box?.scrollTo(left, top ?? box.scrollHeight);
  focused?.focus({ preventScroll: true });
}

/** A log that is scrolled to its end stays there as it grows. */
const isFollowing = (box) => box.matches("[data-follow]") && box.scrollHeight - box.scrollTop - box.clientHeight < 30;

function warn(cause) {
  const notice = document.getElementById("stale");
  isBehind = Boolean(cause);
  notice.hidden = !cause;
  notice.textContent = cause ? `This page may be out of date: ${cause}.` : "";
}

const ownPeriod = () => 1000 * Number(document.body.dataset.refresh);
// A page that does not refresh by itself, such as a preview, still tries again after a failure.
const period = () => ownPeriod() || (isBehind ? RETRY_PERIOD : 0);

function refreshIn(delay) {
  isWanted ||= delay === 0;
  const at = Math.max(performance.now() + delay, restUntil);
  if (document.hidden || at >= dueAt) return;
  clearTimeout(timer);
  dueAt = at;
  timer = setTimeout(async () => {
    listen();
    // Hold back further refreshes until this one ends, or a slow page would never be shown.
    [dueAt, isWanted] = [-Infinity, false];
    await refresh();
    dueAt = Infinity;
    if (isWanted || period()) refreshIn(isWanted ? 0 : period());
  }, at - performance.now());
}

function listen() {
  if (document.hidden || !ownPeriod() || (stream && stream.readyState !== EventSource.CLOSED)) return;
  stream = new EventSource(`${root}live`);
  // Refresh on opening too, to catch what happened since the page was rendered.
  stream.onopen = stream.onmessage = () => refreshIn(0);
}

function follow() {
  if (document.hidden) {
    stream?.close(); // A browser has only six connections for all its tabs.
  } else if (period()) {
    listen();
    refreshIn(period());
  }
}

document.addEventListener("visibilitychange", follow);
document.addEventListener("selectionchange", () => {
  if (getSelection().isCollapsed && !document.getElementById("stale")?.hidden && period()) refreshIn(0);
});
addEventListener("pagehide", () => stream?.close());
follow();
for (const box of document.querySelectorAll("[data-follow]")) box.scrollTop = box.scrollHeight;
