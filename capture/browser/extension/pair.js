// Runs in the page that `citepanel run --assist` prints, and has the worker pair with its server.
(async () => {
  // The address bar may load a page that the person then never opens.
  if (document.prerendering) {
    await new Promise((shown) => document.addEventListener("prerenderingchange", shown));
  }
  const refusal = await chrome.runtime.sendMessage("pair");
  const notice = document.getElementById("notice");
  if (refusal && notice) notice.textContent = refusal;
})();
