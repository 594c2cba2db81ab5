// Previews a rack file, and carries its steps out one by one. See pages/apply.py.

import { isSignIn } from "./addresses.js";
import { pageOf, post, report, say, send, watchPicker, whyRefused } from "./upload.js";

const form = document.getElementById("rack");
const picker = form.querySelector("[type=file]");
const pasted = form.querySelector("textarea");
const TONES = { running: "busy", done: "good", failed: "bad", stopped: "warn", unknown: "warn" };
const RETRIES = 30;
const RETRY_PAUSE = 2000;
const LOST = "No answer came, and nothing was changed. Try again.";

// The bytes are read once, so that what is confirmed is what was previewed.
let file;

function preview() {
  const chosen = picker.files[0] ?? new File([pasted.value], "text");
  if (chosen.size > Number(form.dataset.largest)) return say("The file is too large.", "bad");
  file = { name: chosen.name, bytes: chosen.arrayBuffer() };
  report.focus();
  send(form, file.bytes, { file: file.name }, "Working out the steps…", LOST);
}

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE));

/** Sends a ticket. Returns how its step stands, or null if no answer came. */
async function ask(ticket) {
  try {
    const reply = await post(form, `${form.action}/step`, ticket);
    if (isSignIn(reply)) return { state: "stopped", text: "your session has ended" };
    if (reply.ok) return await reply.json();
    if (reply.status >= 500) return null;
    if (reply.status !== 429) return { state: "stopped", text: whyRefused(reply, await pageOf(reply)) };
  } catch {
    return null;
  }
  // A request over the rate limit has done nothing, so it can be sent again.
  await pause();
  return { state: "running", text: "too many requests; trying again", ticket };
}

/** Takes a step and follows it to its end. Returns whether it succeeded. */
async function take(step) {
  const outcome = step.querySelector("[data-outcome]");
  const [badge, words] = outcome.children;
  const show = ({ state, text }) => {
    outcome.hidden = false;
    Object.assign(badge, { className: `state ${TONES[state]}`, textContent: state });
    words.textContent = text === state ? "" : text;
  };
  let answer = { state: "running", text: "", ticket: step.dataset.ticket };
  while (answer?.ticket) {
    show(answer);
    const { ticket } = answer;
    answer = await ask(ticket);
    // The step's own call is never repeated, since a lost answer does not mean that it was not made.
    const mayRepeat = ticket !== step.dataset.ticket;
    for (let retries = 0; !answer && mayRepeat && retries < RETRIES; retries++) {
      show({ state: "running", text: "the server does not answer; trying again" });
      await pause();
      answer = await ask(ticket);
    }
  }
  show(answer ?? { state: "unknown", text: "the server did not answer, so this step may or may not have been taken" });
  return answer?.state === "done";
}

async function carryOut() {
  const steps = [...report.querySelectorAll("[data-ticket]")];
  if (!steps.length) return;
  let done = 0;
  while (done < steps.length && (await take(steps[done]))) done++;
  const progress = document.getElementById("progress");
  const stopped = `Stopped at step ${done + 1} of ${steps.length}. The steps before it stay done. Apply the file again to go on.`;
  progress.classList.add(done < steps.length ? "bad" : "good");
  progress.textContent = done < steps.length ? stopped : "Every step is done.";
}

watchPicker(picker, () => {
  if (!picker.files.length) return say("Choose a file, or paste one.");
  pasted.value = "";
  preview();
});
form.addEventListener("input", ({ target }) => {
  if (target === pasted) picker.value = "";
  if (file && target !== picker) say("Press “Show the steps” to see what this would do.");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  preview();
});
report.addEventListener("click", async ({ target }) => {
  const seen = target.closest("[data-confirm]")?.dataset.confirm;
  if (!seen) return;
  report.focus();
  form.inert = true;
  await send(form, file.bytes, { file: file.name, seen }, "Checking that the steps are still the same…", LOST);
  await carryOut();
  form.inert = false;
});
addEventListener("beforeunload", (event) => {
  if (form.inert && report.querySelector("[data-ticket]")) event.preventDefault();
});
