// The later rows of a long list arrive as plain text, and are completed as they come into view.
// Building 200 text boxes and thumbnails at once would hold up the next draft.

function complete(row) {
  if (row.dataset.light) {
    row.firstElementChild.prepend(Object.assign(new Image(), { src: row.dataset.light, alt: "" }));
    delete row.dataset.light;
  } else {
    const editable = row.closest("[data-rows]").querySelector("template").content.cloneNode(true);
    editable.querySelector("textarea").value = row.querySelector("input").value;
    row.replaceWith(editable);
  }
}

const watcher = new IntersectionObserver((entries) => {
  const near = entries.filter(({ isIntersecting, target }) => isIntersecting && target.matches("[data-light]") && target.isConnected);
  for (const { target } of near) {
    watcher.unobserve(target);
    complete(target);
  }
  if (near.length) dispatchEvent(new Event("resize"));
}, { rootMargin: "300px" });

function watch() {
  watcher.disconnect();
  for (const row of document.querySelectorAll("[data-light]")) watcher.observe(row);
}
watch();
document.addEventListener("htmx:afterSettle", ({ target }) => target === document.body && watch());
