// The grid of prompts by window.

const SHADES = 4;

/** Gives a row for each prompt in each market, with its searches. */
const gridRows = remembered((study) =>
  [...groupedBy(study.searches, (search) => search.prompt).values()].flatMap((own) =>
    [...groupedBy(own, (search) => search.market)].map(([market, searches]) => ({
      prompt: own[0].prompt,
      market,
      searches,
    })),
  ),
);

function cellOf(row, window, { marks, engine }) {
  const made = row.searches.filter(
    (search) => search.window === window && (!engine || search.engine.id === engine),
  );
  const searches = made.filter((search) => marks[search.row] !== "-");
  const hits = searches.filter((search) => marks[search.row] === "y").length;
  const lack = made.length
    ? made.every((search) => search.outcome.status === "error")
      ? "failed"
      : "not known"
    : "not asked";
  return { searches, lack, share: searches.length ? hits / searches.length : null };
}

function gridRow(row, study, choice) {
  const { prompt, market } = row;
  const where = study.lists.profile.length > 1 && market.name;
  const link = make(
    "a",
    {
      href: "#answers",
      dir: "auto",
      "data-prompt": prompt.id,
      "data-profile": market.id,
      "data-engine": choice.engine,
    },
    prompt.name,
  );
  const cells = study.lists.window.map((window) => {
    const { searches, lack, share } = cellOf(row, window, choice);
    if (share === null) return make("td.aside", {}, lack);
    const open = () =>
      openSearches(
        [choice.name, prompt.name, where, window.name].filter(Boolean).join(" · "),
        searches,
        choice.marks,
      );
    const text = countText(searches.map((search) => choice.marks[search.row]));
    return make(
      `td.shade-${Math.ceil(share * SHADES)}`,
      {},
      make("button.figure", { type: "button", tabindex: -1, onclick: open }, text),
    );
  });
  return make(
    "tr",
    {},
    make(
      "th",
      { scope: "row" },
      link,
      make("small", {}, [prompt.topic, where].filter(Boolean).join(" · ")),
    ),
    cells,
  );
}

function sortedRows(rows, { by, isDescending }, choice) {
  if (!by) return rows;
  const sign = isDescending ? -1 : 1;
  if (by === "prompt")
    return [...rows].sort(
      (a, b) => sign * a.prompt.name.localeCompare(b.prompt.name, "en", { numeric: true }),
    );
  const shares = new Map(rows.map((row) => [row, cellOf(row, by, choice).share]));
  const isUnknown = (row) => shares.get(row) === null;
  return [...rows].sort(
    (a, b) => isUnknown(a) - isUnknown(b) || sign * (shares.get(a) - shares.get(b)),
  );
}

function moveInGrid(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[
    event.key
  ];
  const cell = event.target.closest("td, th");
  if (!step || !cell || event.altKey || event.metaKey) return;
  event.preventDefault();
  const { rows } = cell.closest("table");
  for (let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex]; ;) {
    const next = rows[(row += step[0])]?.cells[(column += step[1])];
    const control = next?.querySelector("a, button");
    if (control || !next) return control?.focus();
  }
}

function fillChoices(select, options) {
  select.append(...options.map(([value, name]) => make("option", { value }, name)));
  select.closest("label").hidden = options.length < 2;
}

/** Sets the grid up, and gives the function that shows it as the controls now stand. */
const loadGrid = remembered(async () => {
  const study = await loadStudy();
  const { lists, measures } = study;
  const topics = [...new Set(lists.prompt_id.map(({ topic }) => topic))].filter(Boolean).sort();
  fillChoices(
    $("grid-measure"),
    measures.map(({ name }, at) => [at, name]),
  );
  fillChoices(
    $("grid-topic"),
    topics.map((topic) => [topic, topic]),
  );
  fillChoices(
    $("grid-engine"),
    lists.engine.map(({ id, name }) => [id, name]),
  );
  const body = make("tbody");
  const order = { by: null, isDescending: false };
  let extend;

  const show = latestOnly(
    async () => {
      $("grid-status").textContent = "Searching…";
      return matcherFor($("grid-search").value);
    },
    (matches) => {
      const [topic, engine, market] = [
        $("grid-topic").value,
        $("grid-engine").value,
        document.querySelector("#prompts .market")?.value,
      ];
      const choice = { ...measures[$("grid-measure").value], engine };
      const isOfEngine = (search) => !engine || search.engine.id === engine;
      const rows = gridRows(study).filter(
        (row) =>
          (!topic || row.prompt.topic === topic) &&
          (!market || row.market.id === market) &&
          row.searches.some(isOfEngine),
      );
      const found = sortedRows(
        rows.filter((row) => row.searches.some((search) => isOfEngine(search) && matches(search))),
        order,
        choice,
      );
      const prompts = (own) => new Set(own.map((row) => row.prompt)).size;
      $("grid-status").textContent = searchStatus(
        $("grid-search").value,
        prompts(found),
        prompts(rows),
        ["prompt", "prompts"],
        study.searches,
      );
      $("grid").hidden = !found.length;
      extend = () => {
        const shown = body.rows.length;
        body.append(...found.slice(shown, shown + PAGE).map((row) => gridRow(row, study, choice)));
        $("grid-more").hidden = body.rows.length === found.length;
        $("grid-more").textContent = `Show more (${number(found.length - body.rows.length)} left)`;
        if (shown) body.rows[shown].querySelector("a").focus();
      };
      body.replaceChildren();
      extend();
    },
  );

  const heading = (by, name, ...more) => {
    const sort = () => {
      Object.assign(order, {
        isDescending: order.by === by ? !order.isDescending : by !== "prompt",
        by,
      });
      for (const other of cell.parentElement.cells) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", order.isDescending ? "descending" : "ascending");
      show();
    };
    const cell = make(
      "th",
      { scope: "col" },
      make(
        "button",
        { type: "button", onclick: sort },
        name,
        more.filter(Boolean).map((line) => make("small", {}, line)),
      ),
    );
    return cell;
  };
  const windows = lists.window.map((window) =>
    heading(window, ...window.lines, window.isShort && "cut short"),
  );
  $("grid").append(
    make(
      "table",
      { onkeydown: moveInGrid },
      make("thead", {}, make("tr", {}, heading("prompt", "Prompt"), windows)),
      body,
    ),
  );
  $("grid-more").addEventListener("click", () => extend());
  for (const id of ["search", "measure", "topic", "engine"])
    $(`grid-${id}`).addEventListener("input", show);
  await show();
  $("grid").scrollLeft = $("grid").scrollWidth;
  return show;
});
