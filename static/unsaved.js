// Unsaved edits are kept in the browser, so that they survive a reload, an expired login and the page's other actions.
import { on } from "./dom.js";
import { markEdited } from "./editor.js";
import { fieldsOf, fill } from "./fields.js";

// forms.js keeps what was chosen in the menu beside Approve.
const MENU = ["everyone", "group", "trial", "offered_groups", "offered_trial"];
const SKIPPED = ["csrfmiddlewaretoken", "once", "reason", "suspend_reason", "warned", "rival", ...MENU];
const MERGING = "experience-merging";

const slot = (form) => `experience-edits ${document.querySelector(".shell").dataset.user} ${form.dataset.keeps}`;
// Each tab has its own copy, so that two tabs do not overwrite each other. The shared one outlasts the tab.
const keptIn = (name) => sessionStorage[name] ?? localStorage[name];
let isPuttingBack = false;

function keep(form) {
  const text = JSON.stringify(fieldsOf(form).filter(([name]) => !SKIPPED.includes(name)));
  localStorage[slot(form)] = text;
  // A tab that only shows another's edits takes no copy, so they are gone here too once that one saves them.
  if (!isPuttingBack || sessionStorage[slot(form)]) sessionStorage[slot(form)] = text;
}

function puttingBack(work) {
  isPuttingBack = true;
  work();
  isPuttingBack = false;
}

function forget(name) {
  if (localStorage[name] === keptIn(name)) localStorage.removeItem(name);
  sessionStorage.removeItem(name);
}

// Edits that were kept before an upgrade may hold the steps after the 20th as one JSON field.
const upToDate = ([name, value]) => (name === "plan_rest" ? JSON.parse(value).map((step) => ["plan", step]) : [[name, value]]);

function restore() {
  const form = document.getElementById("lesson");
  const merging = JSON.parse(sessionStorage[MERGING] ?? "null");
  sessionStorage.removeItem(MERGING);
  if (!form || !("keeps" in form.dataset)) return;
  // The server has sent back what was typed, with the version to save it against.
  if ("bound" in form.dataset) return settle(form);
  const wasMergedHere = merging?.into === form.elements.experience.value && !keptIn(slot(form));
  const name = wasMergedHere ? merging.slot : slot(form);
  if (!keptIn(name)) return;
  const fields = JSON.parse(keptIn(name)).flatMap(upToDate), kept = new URLSearchParams(fields);
  const isCurrent = kept.get("version") === form.elements.version.value && !kept.has("aside") && !wasMergedHere;
  if (isCurrent) putBack(form, fields);
  else carryOver(form, fields, name);
}

function putBack(form, fields) {
  fill(form, fields);
  document.getElementById("restored").hidden = false;
  puttingBack(markEdited);
}

function settle(form) {
  if ("edited" in form.dataset || form.elements.aside) keep(form);
  else forget(slot(form));
}

// The text has changed since. The server applies the edits to the newer text, and saves nothing.
async function carryOver(form, fields, name) {
  const chosen = fieldsOf(form).filter(([field]) => MENU.includes(field));
  const body = new URLSearchParams([...fields, ...chosen, ["action", "resume"], ["csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value]]);
  form.inert = true;
  const html = await fetch(form.getAttribute("action"), { method: "POST", body }).then((reply) => (reply.ok ? reply.text() : ""), () => "");
  const editor = new DOMParser().parseFromString(html, "text/html").querySelector(".editor");
  if (!form.isConnected) return;
  form.inert = false;
  // The kept version comes back too, so saving them is then a conflict, which does the same.
  if (!editor) return name === slot(form) && putBack(form, fields);
  form.closest(".editor").replaceWith(editor);
  htmx.process(editor);
  const carried = document.getElementById("lesson");
  puttingBack(() => settle(carried));
  if ("edited" in carried.dataset) puttingBack(markEdited);
  else carried.dispatchEvent(new Event("redrawn"));
}

on("edited", "#lesson", keep);
on("click", "[data-discard]", (link) => forget(slot(link.closest("form"))));
// The edits stay with this text, in case the merge is undone. The other experience's page lists them.
document.addEventListener("submit", ({ submitter, defaultPrevented }) => {
  if (submitter?.name !== "into" || defaultPrevented) return;
  sessionStorage[MERGING] = JSON.stringify({ into: submitter.value, slot: slot(document.getElementById("lesson")) });
});
on("htmx:beforeOnLoad", "#lesson", (form, { detail }) => {
  // A rejection saves no edits, so they are kept for whoever undoes it.
  const isSaved = detail.xhr.status === 200 && detail.requestConfig.formData.get("action") !== "reject";
  if (detail.elt === form && isSaved) forget(slot(form));
});
document.addEventListener("htmx:afterSettle", ({ target }) => target === document.body && restore());
// This waits until htmx has started, so that the restored text is checked like any other edit.
document.addEventListener("DOMContentLoaded", restore);
