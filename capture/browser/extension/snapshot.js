// The whole document as text, with a mark on each element that a person could not see.
// The marks go on a copy in an inert document: the live page's observers never notice.
function snapshot({ mark, markedPage, hidden }) {
  const root = document.documentElement;
  const copy = document.implementation.createHTMLDocument("").importNode(root, true);
  const twins = copy.querySelectorAll("*");
  const states = new Map([[root, { why: null, fold: Infinity }]]);
  const clips = (style) => ["hidden", "clip"].includes(style.overflowY);

  const measure = (element, parent) => {
    if (parent.why === hidden.NOT_RENDERED) return parent;
    if (!element.checkVisibility()) {
      // checkVisibility calls `display: contents` hidden, though its children may show.
      if (getComputedStyle(element).display === "contents") return parent;
      return { ...parent, why: hidden.NOT_RENDERED };
    }
    if (parent.why === hidden.SCREEN_READER) return parent;
    const box = element.getBoundingClientRect();
    if (box.width <= 1 && box.height <= 1 && element.hasChildNodes()) {
      const style = getComputedStyle(element);
      const cut = clips(style) || style.clip !== "auto" || style.clipPath !== "none";
      if (cut && (box.height > 0 || style.position === "absolute")) {
        return { ...parent, why: hidden.SCREEN_READER };
      }
    }
    const overflows = element !== document.body && element.scrollHeight > box.height + 1;
    const collapsed = overflows && clips(getComputedStyle(element));
    const fold = collapsed ? Math.min(parent.fold, box.bottom) : parent.fold;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
      return { why: hidden.INVISIBLE, fold };
    }
    return { why: box.top >= parent.fold ? hidden.CLIPPED : null, fold };
  };

  // Every hidden element is marked, not just the top one: a parser may move a child out.
  root.querySelectorAll("*").forEach((element, index) => {
    const state = measure(element, states.get(element.parentElement));
    states.set(element, state);
    if (state.why) twins[index].setAttribute(mark, state.why);
    else twins[index].removeAttribute(mark);
  });
  copy.setAttribute(markedPage, "1");

  // A script can make a comment that would end early once it is written out.
  const comments = copy.ownerDocument.createTreeWalker(copy, NodeFilter.SHOW_COMMENT);
  for (let node = comments.nextNode(); node; node = comments.nextNode()) {
    node.data = node.data.replace(/(--!?|^-?)>/g, "$1&gt;");
  }

  // An inert document would escape the markup inside <noscript>, so it is put back as text.
  const token = `noscript-${Math.random().toString(36).slice(2)}`;
  const held = [...copy.querySelectorAll("noscript")].map((element, index) => {
    const markup = element.childElementCount ? element.innerHTML : element.textContent;
    element.textContent = `${token}-${index};`;
    return markup;
  });
  const html = copy.outerHTML.replace(new RegExp(`${token}-(\\d+);`, "g"), (_, index) => held[index]);
  return ((document.doctype ? "<!DOCTYPE html>" : "") + html).toWellFormed();
}
