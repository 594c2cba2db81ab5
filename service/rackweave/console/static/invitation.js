// An invitation's secret follows the "#" of its link, and the browser does not send that part.
// Copy it into the form. The person still has to press the button, which a mail scanner does not.

function fill() {
  if (location.hash) document.querySelector("[name=link]").value = location.hash.slice(1);
}

fill();
addEventListener("hashchange", fill);
