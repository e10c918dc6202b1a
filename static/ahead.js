// The next draft's page is fetched ahead. The server still decides what comes next, claims it, and says whether this copy will do.
const REFRESH_MS = 30_000;
const MOMENT_MS = 150;
let held = null, fetching = null, timer = null, arriving = null;

const byId = (id) => document.getElementById(id);

async function pageAt(url, signal) {
  const reply = await fetch(url, { headers: { "Fetch-Ahead": "yes" }, cache: "no-store", signal });
  const html = reply.ok ? await reply.text() : "";
  return { html, page: new DOMParser().parseFromString(html, "text/html") };
}

async function fetchAhead() {
  const url = document.querySelector("[data-ahead]")?.dataset.ahead;
  if (!url) return;
  timer = setTimeout(fetchAhead, REFRESH_MS);
  if (document.hidden) return;
  try {
    const { html, page } = await pageAt(url, (fetching = new AbortController()).signal);
    const stamp = page.querySelector("[data-stamp]")?.dataset.stamp;
    const images = [...page.querySelectorAll(".stage img[src]")].map((each) => Object.assign(new Image(), { src: each.getAttribute("src") }));
    const namesThisOne = Boolean(page.querySelector(`main a[href="${location.pathname}"]`));
    held = stamp ? { html, stamp, images, namesThisOne, until: Date.now() + 2 * REFRESH_MS } : null;
  } catch {
    held = null; // The page is then loaded when it is needed.
  }
}

function restart() {
  fetching?.abort();
  clearTimeout(timer);
  held = null;
  timer = setTimeout(fetchAhead, MOMENT_MS);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (!held || !detail.boosted || held.until < Date.now()) return;
  const action = detail.formData.get("action");
  // A draft that is like the one being rejected must come with its warning.
  const movesOn = detail.verb === "get" || action === "approve" || (action === "reject" && !held.namesThisOne);
  if (!movesOn) return;
  detail.headers["Holds-Page"] = held.stamp;
  arriving = { ...held };
  fetching.abort();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.xhr?.getResponseHeader("Use-Held-Page")) return;
  arriving.parts = detail.serverResponse;
  detail.serverResponse = arriving.html;
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== document.body) return;
  if (arriving?.parts) {
    for (const part of [...new DOMParser().parseFromString(arriving.parts, "text/html").body.children]) {
      byId(part.id).replaceWith(part);
      htmx.process(part);
    }
    if (arriving.namesThisOne) refreshRelated();
  }
  arriving = null;
  restart();
});

// The copy shows the draft that was just decided as still waiting.
async function refreshRelated() {
  const stale = byId("related");
  await new Promise((resume) => setTimeout(resume, MOMENT_MS));
  const fresh = await pageAt(location.href).then(({ page }) => page.getElementById("related"), () => null);
  if (fresh && stale.isConnected && !stale.contains(document.activeElement)) stale.replaceWith(fresh);
}

restart();
