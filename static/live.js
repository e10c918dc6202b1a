// A page that refreshes itself leaves alone any part that the person is using.
import { on } from "./dom.js";

const isChanged = (field) => field.checked !== field.defaultChecked || (field.type !== "checkbox" && field.value !== field.defaultValue);

function isInUse(part) {
  const focused = document.activeElement, selection = getSelection();
  // htmx gives the focus back to an element that has an id.
  return (part.contains(focused) && (!focused.id || focused.matches("input")))
    || part.matches(":active")
    || [...part.querySelectorAll("input")].some(isChanged)
    || (!selection.isCollapsed && selection.containsNode(part, true));
}

on("htmx:oobBeforeSwap", "[data-live]", (part, event) => isInUse(part) && event.preventDefault());
// The old timer stays while a part is spared, so that the part catches up even if nothing waits any more.
on("htmx:beforeSwap", "#poll", (poll, { detail }) => {
  if ([...document.querySelectorAll("[data-live]")].some(isInUse)) detail.swapOverride = "none";
});
