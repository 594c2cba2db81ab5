// Sends the chosen sheet for a dry run, and the same bytes again when it is applied.

import { report, say, send, watchPicker } from "./upload.js";

const form = document.getElementById("sheet");
const picker = form.querySelector("[type=file]");
const TYPING_PAUSE = 600;
const READING = "Reading the sheet…";
const LOST = "No answer came. Choose the sheet again, to see what is left to change.";

let bytes, typing;

const dryRun = () => send(form, bytes, {}, READING, LOST);

watchPicker(picker, () => {
  const [file] = picker.files;
  const fits = file && file.size <= Number(form.dataset.largest);
  bytes = fits ? file.arrayBuffer() : undefined;
  clearTimeout(typing);
  if (fits) dryRun();
  else if (file) say(`${file.name} is larger than ${form.dataset.largest / 2 ** 20} MiB.`, "bad");
  else say("Choose a sheet.");
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target === picker || !bytes) return;
  say(READING);
  clearTimeout(typing);
  typing = setTimeout(dryRun, TYPING_PAUSE);
});
report.addEventListener("click", async ({ target }) => {
  const seen = target.closest("[data-apply]")?.dataset.apply; // A digest of the changes that were shown.
  if (!seen) return;
  report.focus();
  form.inert = true;
  await send(form, bytes, { apply: "on", seen }, "Applying the sheet…", LOST);
  form.inert = false;
});
