// The strip of steps under a screenshot. htmx fetches the step; this keeps the strip and the URL in line.
import { on } from "./dom.js";

function reveal() {
  const current = document.querySelector(".strip [aria-current]");
  const strip = current?.closest(".strip");
  if (strip) strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}
reveal();

on("click", ".strip a", (link) => {
  document.querySelector(".strip [aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "step");
  history.replaceState(history.state, "", link.href);
  reveal();
});

on("click", "a[data-step]", (link, event) => {
  event.preventDefault();
  event.stopPropagation();
  document.querySelector(`.strip [data-number="${link.dataset.step}"]`)?.click();
  document.getElementById("screen").scrollIntoView({ block: "nearest" });
});
