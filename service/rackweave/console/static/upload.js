// For a page with a form that sends a file, and a part `#report` that shows the server's answer.

import { isSignIn } from "./addresses.js";

export const report = document.getElementById("report");

let latest = 0;

/** Replaces the report with a notice, so that what it showed can no longer be confirmed. */
export function say(text, tone = "") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${tone}`, textContent: text });
  notice.setAttribute("role", tone ? "alert" : "status");
  report.replaceChildren(notice);
  return ++latest;
}

export const post = (form, address, body) => fetch(address, { method: "POST", headers: { "X-CSRF-Token": form.dataset.csrf }, body });

export const pageOf = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");

export const whyRefused = (reply, page) => page.querySelector("[role=alert]")?.textContent ?? `The server answered ${reply.status}.`;

/** Sends a file with the form's fields and `more`, and shows the answer unless it is outdated by then. */
export async function send(form, bytes, more, meanwhile, ifLost) {
  const own = say(meanwhile);
  const query = new URLSearchParams([...new FormData(form), ...Object.entries(more)]);
  const body = await bytes.catch(() => null);
  if (!body) return say("The file has changed, or cannot be read. Choose it again.", "bad");
  try {
    const reply = await post(form, `${form.action}?${query}`, body);
    const page = await pageOf(reply);
    if (own !== latest) return;
    if (isSignIn(reply)) return location.reload();
    const fresh = page.getElementById("report");
    if (fresh) report.replaceChildren(...fresh.childNodes);
    else say(whyRefused(reply, page), "bad");
  } catch {
    if (own === latest) say(ifLost, "bad");
  }
}

/** Calls `chosen` whenever the form's file changes. */
export function watchPicker(picker, chosen) {
  picker.addEventListener("change", chosen);
  // Clear the choice, because the browser reports no change when an edited file is chosen again.
  picker.addEventListener("click", () => {
    picker.value = "";
    chosen();
  });
}
