"""Writing a report, and reading it as text or in a browser."""

import re
from statistics import fmean, median

from lxml import html

from citepanel.report.build import ReportRequest, prepare_report
from citepanel.report.page import screen_page
from tests.in_process import invoked

OWN, RIVAL = "harborledger.example", "tallyhouse.example"
_FIGURE = re.compile(r"([-+]?[\d.]+)%?(?:(?: to |\u2013)([-+]?[\d.]+)%?)?(?:(?:/| of )(\d+))?")
# It runs in the page, since a round trip for each click would take minutes.
_OPEN_EVERY_FIGURE = """async (selector) => {
  const until = async (test) => { while (!test()) await new Promise((done) => setTimeout(done)); };
  const seen = new Set(), found = [];
  for (const link of document.querySelectorAll(selector)) {
    const key = `${link.dataset.figure} ${link.textContent}`;
    if (link.dataset.figure && seen.has(key)) continue;
    seen.add(key);
    link.click();
    await until(() => document.querySelector("dialog[open]"));
    const dialog = document.querySelector("dialog"), parts = {};
    const entries = () => {
      const more = dialog.querySelector(".entries + button");
      while (!more.hidden) more.click();
      return [...dialog.querySelectorAll("summary small")].map((entry) => entry.textContent);
    };
    for (const button of dialog.querySelectorAll(".choices button")) {
      const old = dialog.querySelector(".entries");
      button.click();
      await until(() => !old.isConnected);
      parts[button.textContent.split(":")[0]] = entries();
    }
    parts.Counted ??= entries();
    const total = dialog.querySelector(".total").textContent;
    found.push({ text: link.textContent, about: link.dataset.about ?? "", total, parts });
    dialog.close();
    await until(() => !dialog.isConnected);
  }
  return found;
}"""


def run(study, *options):
    return invoked("report", "--study", study, *options)


def views_of(study, *options):
    """Writes the report, and returns the text of each view by its anchor."""
    assert run(study, *options).exit_code == 0
    page = html.parse(study / "reports/report.html").getroot()
    for block in page.xpath("//td | //th | //li | //p | //dt | //dd | //h3 | //h4"):
        block.tail = " "
    return {view.get("id"): " ".join(view.text_content().split()) for view in page.iter("section")}


def written(study, room=10**7, **request):
    """Writes the report, and returns its address."""
    page, _ = screen_page(prepare_report(ReportRequest(study, **request)), room, signed_in=False)
    (study / "report.html").write_bytes(page)
    return (study / "report.html").as_uri()


class Reader:
    """A tab that reads a report, and notes any request, error or script that it must not have."""

    def __init__(self, tab):
        self.tab, self.faults = tab, []
        self.dialog = tab.locator("dialog[open]").last
        tab.set_default_timeout(15_000)
        tab.on("console", lambda message: self.faults.append(message.text))
        tab.on("pageerror", lambda error: self.faults.append(str(error)))
        tab.on("request", self._requested)
        tab.add_init_script("window.hit = () => console.log('markup ran')")

    def _requested(self, request):
        if not request.url.startswith("data:") and not request.is_navigation_request():
            self.faults.append(request.url)

    def view(self, name):
        self.tab.click(f"nav >> text={name}")
        self.tab.wait_for_selector(".view.current h2:focus", state="attached")

    def every_view(self):
        for name in self.tab.locator("nav a").all_inner_texts():
            self.view(name)
            self.tab.evaluate("dispatchEvent(new Event('beforeprint'))")  # It opens every table.
            yield name

    def open_answer(self, words=""):
        """Opens the first search in the open dialog that has the words."""
        if words:
            self.dialog.locator("input").fill(words)
            self.dialog.get_by_role("status").filter(has_text=words).wait_for()
        entry = self.dialog.locator(".entry").first
        entry.locator("summary").click()
        entry.locator("p").first.wait_for()
        return entry

    def every_figure(self, selector="a[data-figure]"):
        """Opens each distinct figure, and returns what it says and the entries that it lists."""
        return self.tab.evaluate(_OPEN_EVERY_FIGURE, selector)


def adds_up(figure):
    """Whether the entries that a figure lists make the number that was clicked."""
    least, most, whole = _FIGURE.match(figure["text"].replace(",", "")).groups()
    stated, parts = [float(least), float(most or least)], figure["parts"]
    if " is the " not in figure["total"]:
        hits, maybe = len(parts["Counted"]), len(parts.get("Could count", ()))
        return stated == [hits, hits + maybe] and whole in (
            None,
            str(sum(map(len, parts.values()))),
        )
    values = [_FIGURE.match(entry).groups() for entry in parts["Counted"]]
    weights = [
        float((re.findall(r"weight of ([\d.]+)", entry) or [1])[0]) for entry in parts["Counted"]
    ]
    rounding = 0.5 * 10 ** -len(least.partition(".")[2]) + 0.006
    for end, number in enumerate(stated):
        own = [float(value[end] or value[0]) for value in values]
        average = median(own) if "median" in figure["total"] else fmean(own, weights)
        if abs(average - number) > rounding:
            return False
    return True
