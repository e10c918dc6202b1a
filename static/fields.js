// Reading the editor's form as a list of names and values, and filling it from one.
const LISTS = ["plan", "tip", "wording"];

export const fieldsOf = (form) => [...new FormData(form)];

export function fill(form, fields) {
  const given = new URLSearchParams(fields);
  const valuesSeen = [...form.querySelectorAll("[data-values-of]")];
  for (const template of form.querySelectorAll("[data-rows] > template")) {
    const rows = given.getAll(template.content.querySelector("[name]").name);
    template.parentElement.querySelector(".editable").replaceChildren(...rows.map(() => template.content.cloneNode(true)));
  }
  for (const name of new Set([...given.keys(), ...LISTS])) {
    const values = given.getAll(name);
    form.querySelectorAll(`[name="${CSS.escape(name)}"]`).forEach((field, place) => { field.value = values[place] ?? ""; });
  }
  for (const line of valuesSeen) {
    const names = [...form.querySelectorAll("[name=blank_in_text]")];
    names.find((name) => name.value === line.dataset.valuesOf)?.closest("li").append(line);
  }
}
