// Editing an experience in place.
import { on } from "./dom.js";

function noteEdit() {
  completePlan();
  const form = document.getElementById("lesson");
  form.toggleAttribute("data-edited", true);
  form.dispatchEvent(new Event("edited"));
}

// After a change that was not typed into a text box.
export function markEdited() {
  noteEdit();
  redraw();
}

function redraw() {
  document.getElementById("lesson").dispatchEvent(new Event("redrawn"));
  dispatchEvent(new Event("resize"));
}

export function addRow(section) {
  const list = section.querySelector(".editable");
  list.append(section.querySelector("template").content.cloneNode(true));
  return list.lastElementChild;
}

// The end of a long plan arrives as plain text: building 200 text boxes would hold up the next draft.
function completePlan() {
  const rest = document.getElementById("plan-rest");
  if (!rest) return;
  const template = rest.closest("[data-rows]").querySelector("template");
  rest.replaceWith(...JSON.parse(rest.querySelector("input").value).map((text) => {
    const row = template.content.cloneNode(true);
    row.querySelector("textarea").value = text;
    return row;
  }));
  redraw();
}
on("focusin", "#lesson fieldset", completePlan);
addEventListener("scroll", () => scrollY > 0 && completePlan(), { passive: true });

on("input", "#lesson fieldset", noteEdit);
on("input", "#blanks", redraw);

on("click", "[data-row]", (button) => {
  completePlan();
  const section = button.closest("[data-rows]");
  const row = button.closest("li");
  switch (button.dataset.row) {
    case "add":
      addRow(section).querySelector("textarea").focus();
      return;
    // The neighbour moves rather than the row, so that the button keeps the focus.
    case "up":
      if (row.previousElementSibling) row.after(row.previousElementSibling);
      break;
    case "down":
      if (row.nextElementSibling) row.before(row.nextElementSibling);
      break;
    case "delete":
      (row.nextElementSibling?.querySelector("textarea") ?? section.querySelector(".add")).focus();
      row.remove();
  }
  noteEdit();
});

on("toggle", ".popover[open]", (popover) => popover.querySelector("input").focus());

on("keydown", ".popover", (popover, event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    popover.open = false;
    popover.querySelector("summary").focus();
  } else if (event.key === "Enter" && event.target.dataset.enterPresses) {
    event.preventDefault();
    popover.querySelector(`button[value="${event.target.dataset.enterPresses}"]`).click();
  }
});

// A reviewer must see all that they approve, also where text boxes do not grow by themselves.
if (!CSS.supports("field-sizing", "content")) {
  const fit = () => {
    for (const box of document.querySelectorAll(".lesson textarea")) {
      box.style.height = "0";
      box.style.height = `${box.scrollHeight + 2}px`;
    }
  };
  fit();
  for (const type of ["input", "resize", "htmx:afterSettle"]) addEventListener(type, fit);
}
