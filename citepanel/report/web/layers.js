// Dialogs, one above another. Each is a step in the history, so that Back closes it.

const layers = [];
let steppedBack = Promise.resolve();

/** Takes the dialogs that have been closed out of the page and out of the history. */
function dropClosedLayers() {
  const closed = layers.splice(layers.filter((layer) => layer.open).length);
  for (const layer of closed) layer.remove();
  if (closed.length) {
    steppedBack = new Promise((done) => addEventListener("popstate", done, { once: true }));
    history.go(-closed.length);
  }
  return steppedBack;
}

async function openLayer(kind, title, ...content) {
  await dropClosedLayers();
  const id = `layer-${layers.length}`;
  const close = make("button.close", { type: "button", onclick: () => layer.close() }, "Close");
  const layer = make(
    `dialog.${kind}`,
    { "aria-labelledby": id, onclose: dropClosedLayers },
    make("div.top", {}, make("h2", { id, dir: "auto" }, title), close),
    make("div.body", { tabindex: 0, role: "group", "aria-labelledby": id }, ...content),
  );
  // A selection that is dragged out of the dialog ends in a click on the backdrop too.
  let pressed;
  layer.addEventListener("pointerdown", (event) => (pressed = event.target));
  layer.addEventListener(
    "click",
    (event) => event.target === layer && pressed === layer && layer.close(),
  );
  document.body.append(layer);
  layers.push(layer);
  history.pushState({ layers: layers.length }, "");
  layer.showModal();
}

addEventListener("popstate", () => {
  for (const layer of layers.splice(history.state?.layers ?? 0).reverse()) {
    layer.close();
    layer.remove();
  }
  // Going forward, or back to a page that was reloaded, reaches steps whose dialogs are gone.
  if (history.state?.layers > layers.length) history.replaceState({ layers: layers.length }, "");
});
