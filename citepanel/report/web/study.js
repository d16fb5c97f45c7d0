// The report's data, and the making of elements. Text from pages only ever becomes text nodes.
"use strict";

// An older browser gets the page that a viewer without scripts gets.
const isSupported = "DecompressionStream" in window && "HTMLDialogElement" in window;
document.documentElement.classList.toggle("has-script", isSupported);

const PAGE = 50;
const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const counted = (count, [one, many]) => `${number(count)} ${count === 1 ? one : many}`;
const SEARCHES = ["search", "searches"];

/** Makes an element from "tag.class", its attributes or `on…` listeners, and its children. */
function make(kind, attributes = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

function remembered(work) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, work(key))).get(key);
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.has(key) ? groups : groups.set(key, [])).get(key).push(item);
  }
  return groups;
}

const unpack = remembered((packet) => {
  const letters = atob($(`packet-${packet}`).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
});

/** Gives every search, the earliest window first, with the lists and measures of the index. */
const loadStudy = remembered(async () => {
  const { trials, lists, measures, batches } = await unpack(document.body.dataset.index);
  const searches = trials.trial.map((trial, row) => ({
    trial,
    row,
    repeat: trials.draw[row],
    window: lists.window[trials.window[row]],
    engine: lists.engine[trials.engine[row]],
    market: lists.profile[trials.profile[row]],
    prompt: lists.prompt_id[trials.prompt_id[row]],
    outcome: lists.outcome[trials.outcome[row]],
    batch: null,
  }));
  const byTrial = new Map(searches.map((search) => [search.trial, search]));
  for (const batch of batches) for (const trial of batch.trials) byTrial.get(trial).batch = batch;
  return { searches, byTrial, lists, measures };
});

/** Makes a row of buttons of which one is pressed, and chooses the first or the one given. */
function choiceButtons(label, names, choose, first = 0) {
  const press = (chosen) => {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === chosen));
    return choose(chosen);
  };
  const buttons = names.map((name, at) =>
    make("button", { type: "button", onclick: () => press(at) }, name),
  );
  return [make("div.choices", { role: "group", "aria-label": label }, buttons), press(first)];
}

/** Lists the first items, with a button for the next. */
function pagedList(items, entryOf) {
  const list = make("div.entries");
  const more = make("button", { type: "button" });
  const extend = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + PAGE).map(entryOf));
    const left = items.length - list.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show more (${number(left)} left)`;
    if (shown) list.children[shown].querySelector("summary").focus();
  };
  more.addEventListener("click", extend);
  extend();
  return [list, more];
}
