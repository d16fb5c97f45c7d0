// Draws each rule's heading and container over a saved page, colours its links, and adds a panel.
// Whatever comes from the page or from a rule is set as text, never as markup.
({ number, notRendered, style, title, rules, place, error }) => {
  const COLOURS = ["#1a56db", "#9333ea", "#0e7490", "#be185d", "#78350f", "#4d7c0f"];
  const FATES = {
    citation: "citation",
    unread: "not read",
    rejected: "rejected",
    outside: "outside the answer",
  };
  const numbered = new Map(
    [...document.querySelectorAll(`[${number}]`)].map((one) => [+one.getAttribute(number), one]),
  );
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children.filter((child) => child !== null));
    return element;
  };

  const host = document.createElement("citepanel-overlay");
  const [boxes, panel] = [make("div", "boxes"), make("aside", "")];
  host.attachShadow({ mode: "open" }).append(make("style", "", style), boxes, panel);
  // The page is laid out for the whole window, so it is shrunk rather than narrowed.
  const forPage = make("style", "");
  const fit = () => {
    const scale = Math.max(innerWidth - panel.offsetWidth, 200) / innerWidth;
    forPage.textContent = `body { transform: scale(${scale}); transform-origin: 0 0 }
      ${notRendered} { display: none !important }`;
  };
  document.documentElement.append(forPage, host);
  document.title = `citepanel debug: ${title}`;
  let chosen = rules[0];

  // A saved page's "Show more" and its consent dialog no longer answer to clicks.
  const unfold = (container) => {
    const inner = [...container.querySelectorAll("*")].reverse();
    const around = [];
    for (let one = container; one; one = one.parentElement) around.push(one);
    for (const one of [...inner, ...around]) {
      const folds = one.clientHeight > 100 && one.scrollHeight > one.clientHeight + 40;
      if (folds && getComputedStyle(one).overflowY !== "visible" && one.localName !== "html") {
        one.style.cssText += ";max-height:none!important;height:auto!important";
      }
    }
  };
  const uncover = (kept) => {
    for (const one of document.querySelectorAll("div, dialog")) {
      const covers = one.offsetHeight > innerHeight / 2 && one.offsetWidth > innerWidth / 3;
      const needed = kept.some((element) => one.contains(element));
      if (covers && !needed && getComputedStyle(one).position === "fixed") {
        one.style.setProperty("display", "none", "important");
      }
    }
  };

  // A card's link is empty, and a wrapper with `display: contents` has no box of its own.
  const frame = (element, climbs = 0) => {
    if (!element) return null;
    const range = document.createRange();
    range.selectNodeContents(element);
    const hollow = getComputedStyle(element).display === "contents";
    if (!hollow && !element.checkVisibility({ visibilityProperty: true })) return null;
    const box = [element, range]
      .map((one) => one.getBoundingClientRect())
      .find(({ width, height }) => width > 2 && height > 2);
    return box ?? (climbs ? frame(element.parentElement, climbs - 1) : null);
  };

  const draw = (box, className, label, grow = 0) => {
    const drawn = make("div", `box ${className}`, label ? make("span", "", label) : null);
    const [x, y] = [box.x + scrollX - grow, box.y + scrollY - grow];
    const [width, height] = [box.width + 2 * grow, box.height + 2 * grow];
    drawn.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
    boxes.append(drawn);
    return drawn;
  };

  const overlap = (...two) => {
    const [one, other] = two.map((element) => element.getBoundingClientRect());
    const across = one.left < other.right && other.left < one.right;
    return across && one.top < other.bottom && other.top < one.bottom;
  };

  // Rules that chose the same element share one box.
  const drawChoices = (part, grow) => {
    const byElement = new Map();
    rules.forEach((rule) => byElement.set(rule[part], [...(byElement.get(rule[part]) ?? []), rule]));
    [...byElement].forEach(([element, same], index) => {
      const box = frame(numbered.get(element));
      if (!box) return;
      const label = `${part}: ${same.map((rule) => rule.name).join(", ")}`;
      const drawn = draw(box, part, label, grow + 3 * index);
      drawn.style.setProperty("--colour", COLOURS[rules.indexOf(same[0]) % COLOURS.length]);
      // Boxes that nearly coincide would hide each other's labels.
      const tag = drawn.firstChild;
      const taken = [...boxes.querySelectorAll(".container span, .heading span")].slice(0, -1);
      if (part === "container") taken.push(panel);
      for (let shift = 0; shift < 2000 && taken.some((other) => overlap(tag, other)); shift += 20) {
        tag.style[part === "container" ? "right" : "left"] = `${shift}px`;
      }
    });
  };

  const redraw = () => {
    fit();
    boxes.replaceChildren();
    let bottom = 0;
    for (const link of chosen.links) {
      const element = numbered.get(link.element);
      if (element) element.title = `${link.reason}\n${link.href}`;
      const box = frame(element, link.fate === "outside" ? 0 : 2);
      if (!box) continue;
      const plain = link.fate === "outside" && link.reason.startsWith("Google");
      const why = link.fate === "unread" ? FATES.unread : link.reason;
      const label = chosen.citations[link.citation]?.label ?? why;
      // A link that runs over two lines gets a box on each.
      const lines = [...element.getClientRects()].filter(({ width }) => width > 2);
      (lines.length > 1 && !element.querySelector("div, h3") ? lines : [box]).forEach((one, line) =>
        draw(one, `link ${link.fate}`, plain || line ? "" : label),
      );
      if (link.fate !== "outside") bottom = Math.max(bottom, box.bottom + scrollY);
    }
    drawChoices("container", 4);
    drawChoices("heading", 1);
    const lost = chosen.container === null && chosen.status === "error";
    const last = lost && frame(numbered.get(chosen.lastFound), 2);
    if (last) draw(last, "container", `last found by ${chosen.name}`, 2);
    const main = last || frame(numbered.get(chosen.container));
    const written = panel.lastChild.offsetTop + panel.lastChild.offsetHeight;
    return Math.ceil(Math.max(bottom + 240, (main?.bottom ?? 0) + scrollY + 240, written + 24));
  };

  const ruleLine = (rule, index) => {
    const cited = rule.status === "completed" ? `, ${rule.citations.length} cited` : "";
    const outcome = make("span", rule.mismatch ? "error" : rule.status, rule.outcome + cited);
    if (rule.mismatch) outcome.append(", mismatch");
    const line = make("button", rule === chosen ? "chosen" : "", make("b", "", rule.name), outcome);
    line.style.setProperty("--colour", COLOURS[index % COLOURS.length]);
    line.onclick = () => ((chosen = rule), describe(), redraw());
    return line;
  };

  const linkLine = (fate, label, href, links) => {
    const shown = links.map((link) => numbered.get(link.element)).find((one) => frame(one, 2));
    const note = shown || !href ? null : make("i", "", links.length ? " (hidden)" : " (in data)");
    const line = make("li", fate, make("b", "", label), note, " ", href);
    line.onclick = () => shown?.scrollIntoView({ block: "center" });
    return line;
  };

  const linkLines = (fate) => {
    const own = chosen.links.filter((link) => link.fate === fate);
    if (fate === "citation") {
      const of = (index) => own.filter((link) => link.citation === index);
      return chosen.citations.map(({ label, address }, at) => linkLine(fate, label, address, of(at)));
    }
    const key = (link) => (fate === "unread" ? link.href : link.reason);
    return [...new Set(own.map(key))].map((value) => {
      const same = own.filter((link) => key(link) === value);
      return fate === "unread"
        ? linkLine(fate, same[0].reason, value, same)
        : linkLine(fate, `${same.length} × ${value}`, "", same);
    });
  };

  const describe = () => {
    const sections = Object.entries(FATES).flatMap(([fate, name]) => {
      const lines = linkLines(fate);
      return lines.length ? [make("h2", fate, name), make("ul", "", ...lines)] : [];
    });
    panel.replaceChildren(
      make("h1", "", title),
      make("div", `outcome ${error ? "error" : chosen.status}`, error ? "not read" : chosen.outcome),
      ...[error, chosen.reason, chosen.mismatch].filter(Boolean).map((why) => make("p", "why", why)),
      ...rules.map(ruleLine),
      make("h2", "", `steps of ${chosen.name}`),
      make("ol", "", ...chosen.steps.map((step) => make("li", "", step))),
      ...sections,
      make("p", "hint", "Click a rule to colour the links by it. Enter reads the page again."),
    );
  };

  const found = (part) => rules.map((rule) => numbered.get(rule[part])).filter(Boolean);
  const kept = [...found("container"), ...found("lastFound")];
  if (kept.length) uncover(kept);
  new Set(found("container")).forEach(unfold);
  describe();
  redraw();
  window.citepanelDraw = redraw;
  addEventListener("resize", redraw);
  addEventListener("scroll", ({ target }) => target !== document && redraw(), true);
  for (const kind of ["click", "auxclick"]) {
    addEventListener(kind, (event) => event.target.closest?.("a") && event.preventDefault(), true);
  }
  addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.preventDefault(), citepanelAgain();
  });
  const top = frame(numbered.get(chosen.container))?.top ?? 0;
  scrollTo(0, place ?? (top > innerHeight / 2 ? top - 80 : 0));
}
