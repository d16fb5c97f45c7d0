// One prompt's answers, window beside window, with the sources gained and lost.

function turnList(kind, title, links) {
  const distinct = [...groupedBy(links, (link) => link.url ?? link.site).values()].map(
    ([link]) => link,
  );
  const items = distinct.map(({ url, site, owners }) => {
    const name = url?.replace(/^https?:\/\/(www\.)?/i, "") ?? `${site}, address not known`;
    return make("li", {}, webLink(url, name), ownerMarks(owners));
  });
  return (
    items.length &&
    make(`details.turn.${kind}`, { open: "" }, make("summary", {}, title), make("ul", {}, items))
  );
}

async function windowColumn(window, searches, earlier, study) {
  const flagged = async (own, flag) =>
    (await Promise.all(own.map(sourcesOf))).flat().filter((link) => link[flag]);
  const didWork = searches.some((search) => search.outcome.status !== "error");
  const since = earlier.length && didWork && earlier[0].window.lines[0];
  const answers = searches.map(async (search) => {
    const ways = ["Named", "Cited"].flatMap((name) => {
      const found = study.measures.filter(
        ({ marks, way }) => way === name.toLowerCase() && marks[search.row] === "y",
      );
      return found.length ? `${name}: ${found.map(({ brand }) => brand).join(", ")}.` : [];
    });
    return make(
      "div.repeat",
      {},
      searches.length > 1 && make("h4", {}, `Search ${search.repeat}`),
      ways.length && make("p.found", {}, ways.join(" ")),
      await answerOf(search),
    );
  });
  return make(
    "section.column",
    {},
    make("h3", {}, window.name),
    make(
      "div.turns",
      {},
      since &&
        turnList("gained", `Sources gained since ${since}`, await flagged(searches, "came_in")),
      since && turnList("lost", `Sources lost since ${since}`, await flagged(earlier, "dropped")),
      since &&
        !earlier[0].batch &&
        aside(`The sources of ${since} are not in this file, so those lost are not listed.`),
    ),
    make("div", {}, await Promise.all(answers)),
  );
}

async function openPrompt(id, profile, engine) {
  const study = await loadStudy();
  const own = study.searches.filter(
    (search) => search.prompt.id === id && search.market.id === profile,
  );
  const byEngine = groupedBy(own, (search) => search.engine);
  const engines = [...byEngine.keys()];
  const strip = make("div.strip", {
    tabindex: 0,
    role: "group",
    "aria-label": "The answers, the earliest first",
  });
  let chosen;
  const show = latestOnly(
    () => {
      let earlier = [];
      const columns = [...groupedBy(byEngine.get(chosen), (search) => search.window)].map(
        ([window, searches]) => {
          const column = windowColumn(window, searches, earlier, study);
          if (searches.some((search) => search.outcome.status !== "error")) earlier = searches;
          return column;
        },
      );
      return Promise.all(columns);
    },
    (columns) => {
      strip.replaceChildren(...columns);
      strip.scrollLeft = strip.scrollWidth;
    },
  );
  const first = Math.max(
    engines.findIndex(({ id }) => id === engine),
    0,
  );
  const [buttons, shown] = choiceButtons(
    "Engine",
    engines.map(({ name }) => name),
    (at) => ((chosen = engines[at]), show()),
    first,
  );
  await shown;
  const market = study.lists.profile.length > 1 ? ` (${own[0].market.name})` : "";
  await openLayer("prompt", own[0].prompt.name + market, buttons, strip);
  strip.scrollLeft = strip.scrollWidth;
}
