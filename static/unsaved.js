// Unsaved edits are kept in the browser, so that they survive a reload and an expired login.
import { on } from "./dom.js";
import { markEdited } from "./editor.js";
import { fieldsOf, fill } from "./fields.js";

const SKIPPED = ["csrfmiddlewaretoken", "reason", "suspend_reason", "warned"];

const slot = (form) => `experience-edits ${document.querySelector(".shell").dataset.user} ${form.getAttribute("action")}`;

function keep(form) {
  localStorage[slot(form)] = JSON.stringify(fieldsOf(form).filter(([name]) => !SKIPPED.includes(name)));
}

// Edits that were kept before an upgrade may hold the steps after the 20th as one JSON field.
const upToDate = ([name, value]) => (name === "plan_rest" ? JSON.parse(value).map((step) => ["plan", step]) : [[name, value]]);

function restore() {
  const form = document.getElementById("lesson");
  if (!form || form.querySelector("fieldset").disabled) return;
  // The server has sent back what was typed, with the version to save it against.
  if ("bound" in form.dataset) return "edited" in form.dataset && keep(form);
  if (!localStorage[slot(form)]) return;
  // The kept version comes back too, so that saving over somebody's later change is a conflict.
  fill(form, JSON.parse(localStorage[slot(form)]).flatMap(upToDate));
  document.getElementById("restored").hidden = false;
  markEdited();
}

on("edited", "#lesson", keep);
on("click", "[data-discard]", (link) => localStorage.removeItem(slot(link.closest("form"))));
on("htmx:beforeOnLoad", "#lesson", (form, { detail }) => {
  if (detail.elt === form && detail.xhr.status === 200) localStorage.removeItem(slot(form));
});
document.addEventListener("htmx:afterSettle", ({ target }) => target === document.body && restore());
// This waits until htmx has started, so that the restored text is checked like any other edit.
document.addEventListener("DOMContentLoaded", restore);
