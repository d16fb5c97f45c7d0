// One look at the page: where the answer is, what state it is in, and what it says so far.
// It only reads, unless `press` names a control or `rewind` asks to scroll back to the top.
function look({ engine, press, rewind }) {
  const NESTED =
    '[data-initq], [data-sgrd], [data-g][data-sm], [jsname="yEVEwb"], .related-question-pair';
  const FOOTER = '[data-xid="Gd7Hsc"], [data-subtree*="dfa"]';
  const BUTTON = 'button, [role="button"]';
  const ANSWER = '[data-container-id="main-col"], [data-subtree*="aimc"], [data-huuid]';
  const LOADER =
    '[data-subtree="mul"], [role="progressbar"], [id*="folsrch-ghost"], [aria-busy="true"]';
  const TICKING = `${BUTTON}, script, style, [role="status"], [role="timer"]`;
  const MORE = /^(show more|(tunjukkan|lihat) (lagi|lebih banyak))$/i;
  const LABEL = /^(AI Overview$|(Gambaran|Ikhtisar|Ringkasan)( Keseluruhan)? AI$|AI Mode repl)/i;
  const HELP = /support\.google\.com\/websearch.*(p=ai_overviews|\/14901683)/;
  const ALL = /^(show all|(tunjukkan|lihat) semua)$/i;

  const own = (selector) =>
    [...document.querySelectorAll(selector)].find((element) => !element.closest(NESTED));
  const contents = (element) => getComputedStyle(element).display === "contents";
  const shown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) ||
    (contents(element) && !!element.parentElement && shown(element.parentElement));

  const found =
    engine === "ai-mode"
      ? own('[data-scope-id="turn"], [data-subtree*="aimc"]') ??
        own('[data-xid="aim-mars-turn-root"]')
      : own("#eKIzJc") ?? own('[data-mcpr], [data-subtree="mfc"], [data-subtree="mul"]');
  // In unknown markup, all that stands with the overview's label or help link, short of the results.
  const guess = () => {
    const isSign = (one) =>
      one.matches("a") ? HELP.test(one.href) : LABEL.test(one.textContent.trim());
    let around = [...document.querySelectorAll('h1, h2, h3, [role="heading"], a[href*="support"]')]
      .filter((one) => isSign(one) && !one.querySelector("h3") && !one.parentElement.closest("a"))
      .find((one) => !one.closest(NESTED) && shown(one));
    const tooWide = (one) => one === document.body || one.matches("#rso, :has(#rso)");
    while (around && !tooWide(around.parentElement)) around = around.parentElement;
    return around ?? null;
  };
  const known = !!found && shown(found);
  const block = known ? found : found ? null : guess();
  const inBlock = (selector) => (block ? [...block.querySelectorAll(selector)] : []);

  // Hidden words count too, with a sign, so that revealing them is a change.
  const words = [];
  let answered = false;
  let visibleLength = 0;
  const scope = block ?? document.body;
  const walker = scope && document.createTreeWalker(scope, NodeFilter.SHOW_TEXT);
  for (let node = walker?.nextNode(); node; node = walker.nextNode()) {
    const parent = node.parentElement;
    if (parent.closest(TICKING) || !node.data.trim()) continue;
    const visible = !block || shown(parent);
    words.push((visible ? "+" : "-") + node.data.trim());
    if (visible) visibleLength += node.data.trim().length;
    answered ||= known && visible && !!parent.closest(ANSWER) && !parent.closest("h3");
  }

  // Sources also arrive in comments, and in anchors that have no words.
  let links = inBlock("a[href]").map((anchor) => anchor.getAttribute("href")).join();
  const comments = block && document.createTreeWalker(block, NodeFilter.SHOW_COMMENT);
  for (let node = comments?.nextNode(); node; node = comments.nextNode()) {
    if (/http|\/goto/.test(node.data)) links += `,${node.data.length}`;
  }

  const isCard = (anchor) =>
    !!anchor.closest("[data-src-id]") ||
    (!!anchor.closest('li, [role="listitem"]') &&
      !anchor.textContent.trim() &&
      !anchor.nextElementSibling?.matches("button") &&
      !anchor.getAttribute("href").includes("/search?"));
  const cards = inBlock("a[href]").filter(isCard);

  // A suggested follow-up is a button too, and pressing one would ask another question.
  const endsSourceList = (button) => {
    const item = button.closest("li");
    const list = item ? item.parentElement : button.previousElementSibling;
    return (
      !!list?.matches("ul") &&
      (item ? !item.nextElementSibling && !item.querySelector("a[href]") : true) &&
      !button.closest('[data-container-id="main-col"]') &&
      cards.some((card) => list.contains(card))
    );
  };
  const kindOf = (button) => {
    const label = button.textContent.trim();
    const more = button.matches('[jsname="rPRdsc"], [aria-controls="m-x-content"]');
    if (more || MORE.test(label)) return "show-more";
    return button.id === "rw0ISc" || ALL.test(label) || endsSourceList(button) ? "show-all" : null;
  };
  const controls = inBlock(BUTTON)
    .filter((button) => button.getAttribute("aria-expanded") !== "true")
    .filter((button) => !button.closest(`a[href], ${FOOTER}`))
    .map((button) => [kindOf(button), button])
    .filter(([kind, button]) => kind && shown(button));
  const pressed = controls.filter(([kind]) => kind === press).map(([, button]) => button);
  // A scripted click also works under a consent dialog, which a real one would answer.
  for (const button of pressed) {
    if (!pressed.some((other) => other !== button && button.contains(other))) button.click();
  }

  for (let element = rewind && scope; element; element = element.parentElement) {
    element.scrollTo({ top: 0, left: 0, behavior: "instant" });
  }
  const range = document.createRange();
  if (block) range.selectNode(block);
  const box = (block && !contents(block) ? block : range).getBoundingClientRect();
  return {
    parsed: document.readyState !== "loading",
    loaded: document.readyState === "complete",
    results: !!document.querySelector("#rso, #search"),
    block: known,
    withdrawn: !!found && !known,
    unknown: !!block && !block.querySelector(ANSWER) && visibleLength >= 100,
    // A label alone is all that a placeholder shows.
    placeholder: known && !answered && visibleLength < 30,
    loading: inBlock(LOADER).some(
      (loader) =>
        known &&
        shown(loader) &&
        loader.checkVisibility({ opacityProperty: true }) !== contents(loader) &&
        !loader.closest(`${BUTTON}, [role="dialog"], ${FOOTER}`),
    ),
    answered,
    footer: inBlock(FOOTER).some((footer) => footer.childElementCount || footer.textContent.trim()),
    cards: cards.length > 0,
    words: words.join("\0").toWellFormed(),
    links: links.toWellFormed(),
    controls: [...new Set(controls.map(([kind]) => kind))].sort().reverse(),
    box: [box.x + scrollX, box.y + scrollY, box.width, box.height],
    out_of_sight: document.hidden,
    size: [innerWidth, innerHeight],
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? null,
  };
}
