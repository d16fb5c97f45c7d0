// What a figure opens: the things that it counts, in its own unit.

const PARTS = { y: "Counted", "?": "Could count", n: "Not counted" };

function foldedEntry(title, about, contents) {
  const entry = make(
    "details.entry",
    {},
    make("summary", {}, make("bdi", {}, title), make("small", {}, about)),
  );
  entry.addEventListener("toggle", async () => entry.append(...(await contents())), { once: true });
  return entry;
}

function searchEntry(search, study, { label, quote } = {}) {
  const { prompt, market, engine } = search;
  const compare = make(
    "button",
    { type: "button", onclick: () => openPrompt(prompt.id, market.id, engine.id) },
    "Compare with other windows",
  );
  const about = `${label ? `${prompt.name} · ` : ""}${aboutSearch(search, study)}`;
  return foldedEntry(label ?? prompt.name, about, async () => [
    ...(await answerOf(search, quote)),
    study.lists.window.length > 1 ? compare : "",
  ]);
}

const valueText = (value, most = value) =>
  [...new Set([value, most].map(number))].join(" to ").replace(/-0\b(?!\.)/g, "0");

function thingEntry(thing, study) {
  const { searches, value, most, weight } = thing;
  if (searches.length === 1 && value === undefined) return searchEntry(searches[0], study, thing);
  const weighing =
    weight !== undefined && weight !== 1 ? `, with a weight of ${number(weight)}` : "";
  const about = `${value === undefined ? "" : `${valueText(value, most)}${weighing} · `}${counted(searches.length, SEARCHES)}`;
  return foldedEntry(thing.label ?? searches[0].prompt.name, about, () =>
    pagedList(searches, (search) => searchEntry(search, study)),
  );
}

function averageOf(things, name, kind) {
  if (kind === "median") {
    const values = things.map((thing) => thing[name]).sort((a, b) => a - b);
    return (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
  }
  const sum = (of) => things.reduce((total, thing) => total + of(thing) * (thing.weight ?? 1), 0);
  return sum((thing) => thing[name] ?? thing.value) / sum(() => 1);
}

/** Writes "8 of 12", or "8–9 of 12" where more could count, from a mark for each thing. */
function countText(marks) {
  const count = (wanted) => marks.filter((mark) => mark === wanted).length;
  const ends = new Set([count("y"), count("y") + count("?")].map(number));
  return `${[...ends].join("–")} of ${number(marks.length)}`;
}

function totalText(things, unit, average) {
  const all = counted(things.length, unit);
  if (things[0]?.mark) return `${countText(things.map(({ mark }) => mark))} ${all.split(" ")[1]}`;
  if (things[0]?.value === undefined) return all;
  const ends = ["value", "most"]
    .filter((name) => name in things[0])
    .map((name) => averageOf(things, name, average));
  return `${valueText(...ends)} is the ${average} of ${all}`;
}

async function openThings(title, things, unit, average) {
  const study = await loadStudy();
  const byMark = groupedBy(things, (thing) => thing.mark);
  const parts = things[0]?.mark
    ? Object.entries(PARTS)
        .map(([mark, name]) => [name, byMark.get(mark) ?? []])
        .filter(([name, own]) => own.length || name !== PARTS["?"])
    : [["All", things]];
  const query = make("input", {
    type: "search",
    placeholder: "A prompt, a brand, a site or an answer's words",
    "aria-label": "Search this list",
  });
  const status = make("p.aside", { role: "status" });
  const list = make("div");
  let chosen;
  const show = latestOnly(
    async () => {
      status.textContent = "Searching…";
      const matches = await matcherFor(query.value);
      return chosen.filter(({ searches, label }) =>
        searches.some((search) =>
          matches(search, () => `${label ?? ""} ${aboutSearch(search, study)}`),
        ),
      );
    },
    (found) => {
      status.textContent =
        query.value &&
        searchStatus(
          query.value,
          found.length,
          chosen.length,
          unit,
          chosen.flatMap(({ searches }) => searches),
        );
      list.replaceChildren(...pagedList(found, (thing) => thingEntry(thing, study)));
    },
  );
  query.addEventListener("input", show);
  const names = parts.map(([name, own]) => `${name}: ${number(own.length)}`);
  const first = Math.max(
    parts.findIndex(([, own]) => own.length),
    0,
  );
  const [buttons, shown] = choiceButtons(
    "Parts of the figure",
    names,
    (at) => ((chosen = parts[at][1]), show()),
    first,
  );
  await shown;
  await openLayer(
    "things",
    title,
    make("p.total", {}, totalText(things, unit, average)),
    parts.length > 1 && buttons,
    query,
    status,
    list,
  );
}

async function openFigure(packet, title) {
  const [study, { unit, average, marks, things: listed }] = await Promise.all([
    loadStudy(),
    unpack(packet),
  ]);
  const { trial: trials, ...columns } = await unpack(listed);
  const things = trials.map((trial, at) => {
    const thing = {
      searches: [trial].flat().map((own) => study.byTrial.get(own)),
      mark: marks?.[at],
    };
    for (const name in columns) thing[name] = columns[name][at];
    return thing;
  });
  await openThings(title, things, unit, average);
}

function openSearches(title, searches, marks) {
  return openThings(
    title,
    searches.map((search) => ({ searches: [search], mark: marks?.[search.row] })),
    SEARCHES,
  );
}
