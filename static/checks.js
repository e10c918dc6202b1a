// What the server says about the text as it is typed: its problems, and what an agent would get from it.
import { on } from "./dom.js";

const MOMENT_TO_READ = 800;

on("htmx:confirm", "#preview form", (form, event) => form.closest("details").open || event.preventDefault());
on("toggle", "#preview", (section, event) => {
  if (event.target !== section || !section.open) return;
  section.querySelector("input").focus();
  section.scrollIntoView({ block: "nearest" });
  section.querySelector("form").requestSubmit();
});
on("keydown", "#preview", (section, event) => event.key === "Escape" && !event.isComposing && event.target.blur());
// After a failure the old answer is cleared, since it was for an earlier text.
on("htmx:afterRequest", "#preview form", (form, { detail }) => {
  if (detail.failed) document.getElementById("preview-result").replaceChildren();
});
on("htmx:sendError", "#preview form", () => document.getElementById("preview-result").replaceChildren());

on("edited", "#lesson", () => document.getElementById("warned")?.remove());

// The second half of a double press must not approve a problem, or a draft, that has only just appeared.
on("click", "#approve", (button, event) => (button.ariaDisabled || event.detail > 1) && event.preventDefault());
document.addEventListener("htmx:afterSettle", ({ target }) => {
  const approve = document.querySelector("#lesson:has([name=warned]) #approve");
  if (target !== document.body || !approve) return;
  approve.ariaDisabled = "true";
  setTimeout(() => { approve.ariaDisabled = null; }, MOMENT_TO_READ);
});
