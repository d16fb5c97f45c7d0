
// Moving between the views, and the controls that the page's own markup has.

async function showView() {
  const view = document.getElementById(location.hash.slice(1))?.closest(".view") ?? $("summary");
  for (const other of document.querySelectorAll(".view")) other.classList.toggle("current", other === view);
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${view.id}` && "page");
  if (view.id === "prompts") await loadGrid();
  return view;
}

async function goTo(hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  const shown = showView();
  scrollTo(0, 0);
  (await shown).querySelector("h2").focus({ preventScroll: true });
}

async function chooseMarket(profile) {
  for (const select of document.querySelectorAll("select.market")) select.value = profile;
  for (const part of document.querySelectorAll("[data-market]")) part.hidden = Boolean(profile) && part.dataset.market !== profile;
  (await loadGrid())();
}

function chooseTrend(button) {
  const charts = button.closest(".trend").querySelectorAll(".choice");
  [...button.parentElement.children].forEach((other, at) => {
    other.setAttribute("aria-pressed", other === button);
    charts[at].hidden = other !== button;
  });
}

function showAllRows(button) {
  const table = button.parentElement.querySelector("table");
  table.classList.add("all");
  table.parentElement.focus({ preventScroll: true });
  button.remove();
}

const CLICKS = {
  "[data-figure]": ({ dataset }) => openFigure(dataset.figure, dataset.about),
  "[data-prompt]": ({ dataset }) => openPrompt(dataset.prompt, dataset.profile, dataset.engine),
  'a[href^="#"]': (link) => goTo(link.hash),
  "#every-search": async () => openSearches("Every search, the newest first", [...(await loadStudy()).searches].reverse()),
  ".trend .choices button": chooseTrend,
  ".show-all": showAllRows,
};

function start() {
  let isBusy = false;
  document.addEventListener("click", async (event) => {
    const selector = Object.keys(CLICKS).find((own) => event.target.closest(own));
    if (!selector) return;
    event.preventDefault();
    // A double click would open a figure twice.
    if (isBusy) return;
    isBusy = true;
    try {
      await CLICKS[selector](event.target.closest(selector));
    } finally {
      isBusy = false;
    }
  });
  document.addEventListener("input", ({ target }) => target.matches("select.market") && chooseMarket(target.value));
  addEventListener("popstate", showView);
  addEventListener("beforeprint", () => document.querySelectorAll("details.block").forEach((table) => (table.open = true)));
  // The browser would scroll to a view that is named in the address, past the title.
  addEventListener("load", () => setTimeout(() => location.hash && scrollTo(0, 0)));
  history.replaceState(null, "");
  showView();
}

if (isSupported) addEventListener("DOMContentLoaded", start);
