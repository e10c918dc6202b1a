// Everyone and the groups exclude each other. This runs before htmx reads the form.
document.addEventListener("change", ({ target: box }) => {
  if (!box.matches("#new-reach [name=to]:checked")) return;
  for (const other of box.form.querySelectorAll("[name=to]")) {
    if (other !== box && [box.value, other.value].includes("everyone")) other.checked = false;
  }
}, true);
