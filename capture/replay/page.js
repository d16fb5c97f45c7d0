// Plays an answer into the page as Google's scripts do: a placeholder, then a stream of markup.
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

function show(line) {
  const chunk = JSON.parse(playback.scrambled ? atob(line) : line);
  document.querySelector('#slot [data-subtree="mul"]')?.remove();
  for (const [selector, html] of Object.entries(chunk)) {
    document.querySelector(`#slot ${selector}`).insertAdjacentHTML("beforeend", html);
  }
}

async function stream(url) {
  const abort = new AbortController();
  let shown = 0;
  const showWholeLines = (text) => {
    for (const line of text.split("\n").slice(shown, -1)) {
      if (abort.signal.aborted) return;
      show(line);
      shown += 1;
      if (shown === playback.abortAfter) abort.abort();
    }
  };
  if (playback.reader === "xhr") {
    const request = new XMLHttpRequest();
    abort.signal.onabort = () => request.abort();
    request.onprogress = () => showWholeLines(request.responseText);
    request.open("GET", url);
    return new Promise((resolve, reject) => {
      request.onload = () => resolve(showWholeLines(request.responseText));
      request.onerror = request.onabort = reject;
      request.send();
    });
  }
  const reader = (await fetch(url, { signal: abort.signal })).body.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    text += decoder.decode(part.value, { stream: true });
    showWholeLines(text);
  }
}

async function play() {
  if (playback.background) fetch(playback.background).then((response) => response.text());
  if (playback.block) {
    await sleep(playback.blockDelay);
    document.getElementById("slot").innerHTML = playback.block;
  }
  await stream(playback.text);
  if (playback.sources) {
    await sleep(playback.gap);
    await stream(playback.sources);
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.matches('[jsname="rPRdsc"]')) {
    document.getElementById("m-x-content").classList.remove("collapsed");
    target.style.display = "none";
  } else if (target.id === "rw0ISc") {
    target.remove();
    stream(playback.showAll);
  }
});

// A broken stream leaves half an answer and no notice, which is the hardest case to tell.
if (playback) play().catch(() => {});
