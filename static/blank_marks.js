// A text box cannot highlight words, so an invisible copy of its text lies behind it and shows the highlights.
import { blanksIn } from "./blank_texts.js";
import { element, on } from "./dom.js";

export const BOXES = "#lesson .box > textarea:not([data-plain])";
export const declaredNames = () => [...document.querySelectorAll("#lesson [name=blank_in_text]")].map((field) => field.value);

function paint(box, names) {
  const parts = [];
  let position = 0;
  for (const { start, end } of blanksIn(box.value, names)) {
    parts.push(box.value.slice(position, start), element("mark", { className: "blank" }, box.value.slice(start, end)));
    position = end;
  }
  box.parentElement.querySelector(".marks")?.remove();
  // The rest of the text decides where the last blank's line breaks.
  if (parts.length) box.before(element("div", { className: "marks", ariaHidden: "true" }, ...parts, box.value.slice(position)));
}

function paintAll() {
  const names = declaredNames();
  if (!names.length && !document.querySelector("#lesson .marks")) return;
  for (const box of document.querySelectorAll(BOXES)) paint(box, names);
  const secrets = document.getElementById("blanks").dataset.secrets.split(" ");
  for (const row of document.querySelectorAll("#blanks li")) {
    row.querySelector(".secret").hidden = !secrets.includes(row.querySelector("[name=blank_example]").value.trim());
    const letters = row.querySelector("[name=blank_letters]");
    letters.classList.toggle("unset", !letters.value);
  }
}

on("input", BOXES, (box) => paint(box, declaredNames()));
on("redrawn", "#lesson", paintAll);
document.addEventListener("htmx:afterSettle", ({ target }) => target === document.body && paintAll());
paintAll();
