// Holds the connection to a run, and passes on the person's presses. It decides nothing.
// The browser may stop a worker at any time. That also ends the connection, and the run then fails
// the load in hand, so the variables here need only last as long as their socket.
importScripts("look.js", "snapshot.js", "trial.js");

const PRESS_LASTS = 10_000; // Milliseconds in which the run may answer a press with a search.
const stored = chrome.storage.session;

let socket = null;
let pressedAt = 0;
let hasOpenedPanel = false;

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

// Whatever a server says, a search needs a press of its own.
function spendPress() {
  const isFresh = Date.now() - pressedAt < PRESS_LASTS;
  pressedAt = 0;
  if (!isFresh) throw new Error("no key had just been pressed for this search");
}

async function browserVersion() {
  const { fullVersionList } = await navigator.userAgentData.getHighEntropyValues(["fullVersionList"]);
  const named = (name) => fullVersionList.find(({ brand }) => name.test(brand));
  const { brand, version } = named(/Google|Microsoft/) ?? named(/Chromium/);
  return `${brand}/${version}`;
}

// Resolves to null once paired, or else to the reason why not.
async function connect(address) {
  const hello = {
    version: chrome.runtime.getManifest().version,
    look: String(look),
    snapshot: String(snapshot),
    browser: await browserVersion(),
  };
  return new Promise((resolve) => {
    const opened = new WebSocket(address);
    opened.onopen = () => opened.send(JSON.stringify(hello));
    opened.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.next) {
        takeOver(opened, message.next);
        resolve(null);
      }
      if (opened === socket) obey(message);
    };
    opened.onclose = ({ reason }) => {
      resolve(reason || "The run did not answer. Open the last address that it printed.");
      if (opened !== socket) return;
      takeOver(null);
      connecting = resume();
    };
  });
}

function takeOver(opened, next) {
  const before = socket;
  [socket, pressedAt] = [opened, 0];
  before?.close();
  commands.leave();
  if (next) stored.set({ next, isPaired: true });
}

async function obey({ panel, number, command, ...details }) {
  if (panel) {
    stored.set({ panel });
    chrome.action.setBadgeText({ text: { ready: "go", walled: "!" }[panel.phase] ?? "" });
  }
  if (!command) return;
  const asking = socket;
  const reply = await commands[command](details).then(
    (result) => ({ result }),
    (error) => ({ error: error.message }),
  );
  if (asking === socket) send({ number, ...reply });
}

// One try, with the secret that the run gave for the purpose.
async function resume() {
  const { next } = await stored.get("next");
  await stored.remove("next");
  if (next && !socket) await connect(next);
  if (socket) return;
  stored.set({ isPaired: false });
  chrome.action.setBadgeText({ text: "" });
}

async function pair({ url, tab }) {
  const { host, pathname } = new URL(url);
  const isPaired = socket && new URL(socket.url).host === host;
  const refusal = isPaired ? null : await connect(`ws://${host}${pathname}`);
  if (refusal) return refusal;
  hasOpenedPanel = false;
  await chrome.tabs.update(tab.id, { url: "panel.html", active: true }).catch(() => {});
  return null;
}

async function press() {
  await connecting;
  pressedAt = Date.now();
  stored.set({ pressedAt });
  send({ event: "press" });
}

// The browser only allows this straight after a key or a click, before anything is awaited.
function openPanel(tab) {
  hasOpenedPanel = true;
  if (tab) chrome.sidePanel?.open({ windowId: tab.windowId }).catch(() => {});
}

// Connections are made one at a time, and a press waits for the one in hand.
let connecting = resume();

chrome.commands.onCommand.addListener((_, tab) => {
  if (!hasOpenedPanel) openPanel(tab);
  press();
});
chrome.action.onClicked.addListener(openPanel);
chrome.runtime.onMessage.addListener((message, sender, respond) => {
  if (message === "pair") {
    connecting = connecting.then(() => pair(sender)).then(respond);
    return true; // The answer comes later.
  }
  if (message === "press" && sender.origin === location.origin) {
    if (!hasOpenedPanel) openPanel(sender.tab);
    press();
  }
});
// The person loads the extension while the guide is open. That may also cut the guide's load short.
chrome.runtime.onInstalled.addListener(async () => {
  for (const tab of await chrome.tabs.query({})) {
    const url = tab.pendingUrl ?? tab.url;
    if (/^http:\/\/127\.0\.0\.1:\d+\/citepanel\//.test(url)) chrome.tabs.update(tab.id, { url });
  }
});
