// What a run can ask of the extension. All of it concerns one tab, from its search to its row.
const HEADERS = ["connection", "content-length", "content-type", "transfer-encoding"];
const OWN_REQUEST = "#citepanel";
const NO_PICTURE = "the browser allows one only after the key was pressed on a page of Google's";

// The tab, the origin of its search, the page that it held before, and how to stop listening.
let trial = null;

// These run in the page, in the extension's own world, which the page cannot see.
const scripts = {
  look,
  snapshot,
  hasCookie: (names) => document.cookie.split("; ").some((one) => names.includes(one.split("=")[0])),
  // Seconds since each of the person's clicks and presses of Enter, from the first call on.
  uses: () => {
    if (!Array.isArray(self.citepanelUses)) {
      self.citepanelUses = [];
      const note = (event) => event.isTrusted && self.citepanelUses.push(performance.now());
      addEventListener("click", note, true);
      addEventListener("keydown", (event) => event.key === "Enter" && note(event), true);
    }
    return self.citepanelUses.map((time) => (performance.now() - time) / 1000);
  },
  // "only-if-cached" never reaches the network.
  cached: ([url, kept], suffix) =>
    fetch(url.split("#")[0] + suffix, { cache: "only-if-cached", mode: "same-origin" })
      .then((response) => response.text())
      .then((text) => ({ isKept: true, text: text.slice(-kept).toWellFormed() }))
      .catch(() => ({ isKept: false })),
};

const commands = {
  async search({ url }) {
    spendPress();
    const { origin, pathname } = new URL(url);
    const { host_permissions } = chrome.runtime.getManifest();
    const isAllowed = host_permissions.includes(`${origin.replace(/:\d+$/, "")}/*`);
    if (!isAllowed || !pathname.endsWith("/search")) throw new Error("that address is no search");
    await commands.leave();
    const tab = await tabFor(origin);
    const before = await inject(tab.id, () => true).catch(() => null);
    trial = { tabId: tab.id, origin, before: before?.documentId ?? null, listeners: [] };
    listen(trial);
    await chrome.storage.session.set({ tabId: tab.id });
    await chrome.tabs.update(tab.id, { url, active: true });
    await chrome.windows.update(tab.windowId, { focused: true });
  },

  // Null while the tab has no page of this trial yet. Throws if it has one that cannot be read.
  async run({ script, argument }) {
    const { tabId, origin, before, hasBegun } = current();
    const { url, status } = await chrome.tabs.get(tabId);
    const ran =
      url?.startsWith(`${origin}/`) &&
      (await inject(tabId, scripts[script], [argument, OWN_REQUEST]).catch(() => null));
    const after = await chrome.tabs.get(tabId);
    if (!ran && hasBegun && status === "complete" && after.status === "complete") {
      throw new Error("the tab shows no page that the extension may read");
    }
    if ((ran?.result ?? null) === null || ran.documentId === before) return null;
    return { result: ran.result, page: ran.documentId, url: after.url ?? url };
  },

  async picture({ clip, size, quality }) {
    const inFront = async () => {
      const tab = await chrome.tabs.get(current().tabId);
      if (tab.active && tab.url?.startsWith(`${trial.origin}/`)) return tab;
      throw new Error("another page was in front");
    };
    const { windowId } = await inFront();
    const whole = await chrome.tabs.captureVisibleTab(windowId, { format: "png" }).catch((error) => {
      throw /permission/.test(error.message) ? new Error(NO_PICTURE) : error;
    });
    await inFront();
    return cut(whole, clip, size, quality);
  },

  async blank() {
    await chrome.tabs.update(current().tabId, { url: "about:blank" });
  },

  async leave({ isStuck } = {}) {
    for (const [event, listener] of trial?.listeners ?? []) event.removeListener(listener);
    trial = null;
    if (isStuck) await chrome.storage.session.remove("tabId");
  },
};

function current() {
  if (!trial) throw new Error("no search is being recorded");
  return trial;
}

// The last trial's tab, unless the person has since put it to some other use.
async function tabFor(origin) {
  const { tabId } = await chrome.storage.session.get("tabId");
  const tab = tabId && (await chrome.tabs.get(tabId).catch(() => null));
  const isSpare = ["search", "sorry/"].some((path) => tab?.url?.startsWith(`${origin}/${path}`));
  return isSpare ? tab : chrome.tabs.create({ url: "about:blank" });
}

// A script sent to a page that the tab then leaves may never answer, so leaving gives no result.
async function inject(tabId, func, args = []) {
  const { promise: left, resolve } = Promise.withResolvers();
  const onUpdated = (id, { status }) => id === tabId && status === "loading" && resolve([{}]);
  chrome.tabs.onUpdated.addListener(onUpdated);
  try {
    const request = { target: { tabId }, func, args, injectImmediately: true };
    return (await Promise.race([chrome.scripting.executeScript(request), left]))[0];
  } finally {
    chrome.tabs.onUpdated.removeListener(onUpdated);
  }
}

function listen(watched) {
  const { tabId, origin, before, listeners } = watched;
  const on = (event, listener, ...options) => {
    event.addListener(listener, ...options);
    listeners.push([event, listener]);
  };
  const filter = { tabId, urls: ["<all_urls>"], types: ["main_frame", "script", "xmlhttprequest"] };
  const reported = new Set();
  const begin = ({ requestId, url, type, initiator }) => {
    reported.add(requestId);
    watched.hasBegun = true;
    send({ event: "request", id: requestId, url, type, isByPage: initiator === origin });
  };
  const report = (event, describe) => (request) => {
    if (reported.has(request.requestId)) send({ event, id: request.requestId, ...describe(request) });
  };
  const beginPart = (request) => {
    const isOfPage = request.documentId !== before && request.documentLifecycle !== "prerender";
    if (request.type !== "main_frame" && isOfPage && !request.url.endsWith(OWN_REQUEST)) begin(request);
  };
  // Only its headers tell a navigation from a page that is fetched in case it is wanted.
  const beginPage = (request) => {
    const isGuess = request.requestHeaders.some(({ name }) => /^(sec-)?purpose$/i.test(name));
    if (request.type === "main_frame" && !isGuess) begin(request);
  };
  const requests = chrome.webRequest;
  on(requests.onBeforeRequest, beginPart, filter);
  on(requests.onSendHeaders, beginPage, filter, ["requestHeaders"]);
  on(requests.onBeforeRedirect, report("request", ({ redirectUrl: url, type }) => ({ url, type })), filter);
  on(requests.onHeadersReceived, report("response", response), filter, ["responseHeaders"]);
  on(requests.onCompleted, report("end", ({ method, fromCache }) => ({ method, fromCache })), filter);
  on(requests.onErrorOccurred, report("end", ({ error }) => ({ error })), filter);
  on(chrome.tabs.onRemoved, (closed) => {
    if (closed === tabId) send({ event: "gone", reason: "the tab was closed before it was recorded" });
  });
}

function response({ statusCode, responseHeaders }) {
  const pairs = responseHeaders.map(({ name, value }) => [name.toLowerCase(), value]);
  const headers = Object.fromEntries(pairs.filter(([name]) => HEADERS.includes(name)));
  return { status: statusCode, headers };
}

// The part of a screenshot that `clip` names, in the page's own pixels, as a JPEG in base64.
async function cut(address, clip, [width, height], quality) {
  const whole = await createImageBitmap(await (await fetch(address)).blob());
  const shown = Math.min(clip.height, height - clip.y);
  if (shown < 1) throw new Error("the answer was below the window");
  const canvas = new OffscreenCanvas(clip.width, shown);
  canvas.getContext("2d").drawImage(whole, -clip.x, -clip.y, width, height);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: quality / 100 });
  const bytes = new Uint8Array(await jpeg.arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
