// Finding searches by their prompts, brands, sites and answers, whatever the accents or capitals.

const LETTERS = {
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ς: "σ",
  "’": "'",
  "‘": "'",
};
const OTHER_LETTER = new RegExp(`[${Object.keys(LETTERS).join("")}]`, "g");

function folded(text) {
  const unaccented = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "");
  return unaccented.replace(OTHER_LETTER, (letter) => LETTERS[letter]);
}

function aboutSearch(search, study) {
  const market = study.lists.profile.length > 1 && search.market.name;
  const repeat = search.repeat > 1 && `search ${search.repeat}`;
  return [search.window.name, search.engine.name, market, repeat, search.outcome.name]
    .filter(Boolean)
    .join(" · ");
}

/** Gives each search its `words`. A large study's answers take a moment, so this waits for a query. */
const loadWords = remembered(async () => {
  const study = await loadStudy();
  const batches = [...groupedBy(study.searches, (search) => search.batch)];
  await Promise.all(
    batches.map(async ([batch, searches]) => {
      const [answers, links] = batch
        ? await Promise.all([batch.words, batch.sources].map(unpack))
        : [{}, { trial: [] }];
      const cited = {};
      links.trial.forEach((trial, at) =>
        (cited[trial] ??= []).push(links.url[at] ?? links.site[at], links.title[at]),
      );
      for (const search of searches) {
        const { pieces = [], places = [] } = answers[search.trial] ?? {};
        const brands = study.measures
          .filter(({ marks }) => marks[search.row] === "y")
          .map(({ brand }) => brand);
        const { name, id, topic } = search.prompt;
        search.words = folded(
          [
            name,
            id,
            topic,
            ...brands,
            ...(cited[search.trial] ?? []),
            ...places,
            pieces.join(""),
          ].join(" "),
        );
      }
    }),
  );
});

/** Gives a test of whether a search, with any further text, has every word of the query. */
async function matcherFor(query) {
  const wanted = folded(query).replace(/["“”]/g, " ").split(/\s+/).filter(Boolean);
  if (wanted.length) await loadWords();
  return (search, further = () => "") =>
    wanted.every((word) => search.words.includes(word) || folded(further()).includes(word));
}

function searchStatus(query, found, total, unit, searches) {
  if (!query.trim()) return counted(total, unit);
  const missing = searches.some((search) => !search.batch)
    ? " Some older answers are not in this file, so their words were not searched."
    : "";
  if (found)
    return `${number(found)} of ${counted(total, unit)} ${found === 1 ? "has" : "have"} “${query.trim()}”.${missing}`;
  return `Nothing matches “${query.trim()}” in these prompts, brands, sites or answers.${missing}`;
}

/** Wraps slow work so that only its latest call shows its result. */
function latestOnly(work, show) {
  let calls = 0;
  return async () => {
    const call = ++calls;
    const result = await work();
    if (call === calls) show(result);
  };
}
