// Shows what the run last said, in a tab or in the browser's side panel.
const ENGINES = { aio: "AI Overview", "ai-mode": "AI Mode" };
const PHASES = {
  unpaired: ["No run is paired", "Type citepanel run W1 --assist, and open the address that it prints."],
  starting: ["Paired", "The run is getting ready."],
  ready: ["Ready", "Press KEY to search."],
  reading: ["Recording…", "Keep the tab in view, and do not use it. Parts of an answer can come late, so the page is watched for a while."],
  walled: ["Google is asking for something", "Answer it in the tab, and the page that follows is recorded. Or press KEY to search again."],
  finished: ["Finished", "Every search of this run has a row. The terminal has the summary."],
  stopped: ["The run has stopped", "The terminal says why, and how to go on. No row is lost."],
};

const element = (id) => document.getElementById(id);
let wasEarly = false;

async function draw() {
  const { panel = {}, isPaired } = await chrome.storage.session.get(["panel", "isPaired"]);
  const { shortcut } = (await chrome.commands.getAll()).find(({ name }) => name === "search");
  const { window: name, done, total, engine, prompt, last } = panel;
  const hasEnded = panel.phase === "finished" || panel.phase === "stopped";
  const phase = isPaired || hasEnded ? (panel.phase ?? "starting") : "unpaired";
  const isReading = phase === "reading";
  const [title, advice] = PHASES[phase];
  const texts = {
    title,
    advice: advice.replace("KEY", shortcut || "the button"),
    count: `This run of ${name}: ${done} of ${total} recorded`,
    engine: `${isReading ? "This" : "Next"} search, on ${ENGINES[engine]}`,
    prompt,
    search: shortcut ? `Search (${shortcut})` : "Search",
    "last-engine": `Last search, on ${ENGINES[last?.engine]}`,
    "last-prompt": last?.prompt,
    outcome: last && `${last.outcome}: ${last.reason ?? citations(last.citations)}`,
  };
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text ?? "";
  document.body.dataset.phase = phase;
  document.title = `${title} · citepanel`;
  Object.assign(element("bar"), { max: total || 1, value: done || 0 });
  element("outcome").dataset.status = last?.status;
  element("search").disabled = isReading;
  wasEarly &&= isReading;
  element("early").hidden = !wasEarly;
  element("progress").hidden = !total || phase === "unpaired";
  element("next").hidden = !prompt || !isPaired || hasEnded;
  element("last").hidden = !last || phase === "unpaired";
}

function citations(count) {
  return `${count || "no"} citation${count === 1 ? "" : "s"}`;
}

chrome.storage.session.onChanged.addListener(({ pressedAt }) => {
  if (pressedAt) wasEarly = document.body.dataset.phase === "reading";
  draw();
});
element("search").addEventListener("click", () => chrome.runtime.sendMessage("press"));
element("keys").addEventListener("click", (event) => {
  event.preventDefault();
  chrome.tabs.create({ url: "chrome://extensions/shortcuts" });
});
draw();
