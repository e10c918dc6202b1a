// Unsaved edits are kept in the browser, so that they survive a reload and an expired login.
import { on } from "./dom.js";

const LISTS = ["plan", "tip", "wording"];
const SKIPPED = ["csrfmiddlewaretoken", "reason", "suspend_reason"];

const slot = (form) => `experience-edits ${document.querySelector(".shell").dataset.user} ${form.getAttribute("action")}`;

function keep(form) {
  localStorage[slot(form)] = JSON.stringify([...new FormData(form)].filter(([name]) => !SKIPPED.includes(name)));
}

function restore() {
  const form = document.getElementById("lesson");
  if (!form || form.querySelector("fieldset").disabled) return;
  // The server has sent back what was typed, with the version to save it against.
  if ("bound" in form.dataset) return "edited" in form.dataset && keep(form);
  if (!localStorage[slot(form)]) return;
  const kept = new URLSearchParams(JSON.parse(localStorage[slot(form)]));
  for (const template of form.querySelectorAll("template")) {
    const rows = kept.getAll(template.content.querySelector("textarea").name);
    template.parentElement.querySelector(".editable").replaceChildren(...rows.map(() => template.content.cloneNode(true)));
  }
  // The kept version comes back too, so that saving over somebody's later change is a conflict.
  for (const name of new Set([...kept.keys(), ...LISTS])) {
    const values = kept.getAll(name);
    form.querySelectorAll(`[name="${CSS.escape(name)}"]`).forEach((field, place) => { field.value = values[place] ?? ""; });
  }
  form.toggleAttribute("data-edited", true);
  document.getElementById("restored").hidden = false;
  dispatchEvent(new Event("resize"));
}

on("edited", "#lesson", keep);
on("click", "[data-discard]", (link) => localStorage.removeItem(slot(link.closest("form"))));
on("htmx:beforeOnLoad", "#lesson", (form, { detail }) => {
  if (detail.elt === form && detail.xhr.status === 200) localStorage.removeItem(slot(form));
});
document.addEventListener("htmx:afterSettle", ({ target }) => target === document.body && restore());
restore();
