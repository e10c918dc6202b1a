// The visible controls of a task's page, each by the name that an agent would log for it.
() => {
  const ownText = (element) =>
    [...element.childNodes]
      .filter((node) => node.nodeType === Node.TEXT_NODE)
      .map((node) => node.textContent)
      .join("")
      .trim();
  const labelOf = (field) => {
    const before = field.previousElementSibling;
    const label = field.labels[0] ?? (before?.tagName === "LABEL" ? before : null);
    return label ? ownText(label).replace(/:$/, "") : field.placeholder;
  };
  const nameOf = (element) => {
    const shown = element.matches("input, select, textarea") ? labelOf(element) : ownText(element);
    // An icon, or a field with no label, has only its name in the markup.
    return shown || element.id || element.classList[0] || "";
  };
  const actionOf = (element) => {
    if (element.matches("select")) return "select";
    return element.matches("textarea, input:not([type=checkbox], [type=radio])") ? "type" : "click";
  };
  return [...document.querySelectorAll("#area *")]
    .filter((element) => element.checkVisibility())
    .map((element) => ({ element, name: nameOf(element), action: actionOf(element) }));
}
