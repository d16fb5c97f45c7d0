// Moving between the views, and the controls that the page's own markup has.

// A view's address is #/pages. Given #pages, the browser would scroll to it each time a dialog closed.
const addressOf = (hash) => hash.replace(/^#\/?/, "#/");

const target = () => $(location.hash.replace(/^#\/?/, "") || "summary") ?? $("summary");

async function showView() {
  const view = target().closest(".view") ?? $("summary");
  const isNew = !view.classList.contains("current");
  for (const other of document.querySelectorAll(".view"))
    other.classList.toggle("current", other === view);
  for (const link of document.querySelectorAll("nav a"))
    link.setAttribute("aria-current", link.hash === `#${view.id}` && "page");
  if (view.id === "prompts") await loadGrid();
  if (isNew) scrollTo(0, history.state?.place ?? 0);
}

/** Goes to a view, or to a list within one. Back returns to the place that was left. */
async function goTo(hash) {
  if (addressOf(hash) !== location.hash) {
    history.replaceState({ place: scrollY }, "");
    history.pushState(null, "", addressOf(hash));
  }
  await showView();
  if (target().closest("[data-market][hidden]")) await chooseMarket("");
  if (target().matches(".view")) scrollTo(0, 0);
  else target().scrollIntoView();
  const heading = target().querySelector("h2, h3, h4");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

async function chooseMarket(profile) {
  for (const select of document.querySelectorAll("select.market")) select.value = profile;
  for (const part of document.querySelectorAll("[data-market]"))
    part.hidden = Boolean(profile) && part.dataset.market !== profile;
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
  "#every-search": async () =>
    openSearches("Every search, the newest first", [...(await loadStudy()).searches].reverse()),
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
  document.addEventListener(
    "input",
    (event) => event.target.matches("select.market") && chooseMarket(event.target.value),
  );
  addEventListener("popstate", showView);
  addEventListener("beforeprint", () =>
    document.querySelectorAll("details.block").forEach((table) => (table.open = true)),
  );
  history.replaceState(null, "", addressOf(location.hash) || undefined);
  showView();
}

if (isSupported) addEventListener("DOMContentLoaded", start);
