// The strip of steps under a screenshot. One listener serves all its links, which may be hundreds.
import { on } from "./dom.js";

function reveal() {
  const current = document.querySelector(".strip [aria-current]");
  const strip = current?.closest(".strip");
  if (strip) strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}
reveal();

on("click", ".strip a", (link, event) => {
  event.preventDefault();
  const strip = link.closest(".strip");
  htmx.ajax("GET", `${strip.dataset.url}?step=${link.dataset.number}`, { source: strip, target: "#step" });
  document.querySelector(".strip [aria-current]")?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "step");
  history.replaceState(history.state, "", link.href);
  reveal();
});

on("click", "a[data-step]", (link, event) => {
  const inStrip = document.querySelector(`.strip [data-number="${link.dataset.step}"]`);
  if (!inStrip) return; // The strip has not loaded that far, so the link is followed.
  event.preventDefault();
  event.stopPropagation();
  inStrip.click();
  document.getElementById("screen").scrollIntoView({ block: "nearest" });
});

on("click", "[data-zoom]", (link, event) => {
  event.preventDefault();
  const zoom = document.getElementById("zoom");
  Object.assign(zoom.querySelector("img"), { src: link.href, className: "" });
  zoom.showModal();
});
on("click", "#zoom img", (image) => image.classList.toggle("actual"));
document.addEventListener("htmx:afterSettle", () => {
  const link = document.querySelector("[data-zoom]"), zoomed = document.querySelector("#zoom[open] img");
  if (link && zoomed) zoomed.src = link.href;
});
