// Lists the trials behind a figure. Text from pages only ever goes into textContent.
"use strict";

const PAGE = 50;
const $ = (id) => document.getElementById(id);
const dialog = document.querySelector("dialog");
const unpacked = new Map();
let study;
let chosen = [];
let listed = [];

const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

function unpack(id) {
  if (!unpacked.has(id)) {
    const stream = new Blob([bytesOf($(id).textContent)]).stream();
    unpacked.set(id, new Response(stream.pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(id);
}

function made(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function cell(name, row) {
  const column = study.columns[name];
  return column.values[column.codes[row]];
}

function about(row) {
  return [cell("window", row), cell("engine", row), `draw ${cell("draw", row)}`, cell("outcome", row)].join(" · ");
}

function memberOf(set) {
  if (set === undefined) return () => false;
  const first = study.sets[set][0];
  const bits = bytesOf(study.sets[set][1]);
  return (row) => {
    const at = study.numbers[row] - first;
    return at >= 0 && (bits[at >> 3] & (128 >> (at & 7))) > 0;
  };
}

function partsOf(figure) {
  const every = study.numbers.map((_, row) => row);
  const all = figure.all === undefined ? every : every.filter(memberOf(figure.all));
  if (figure.hit === undefined) return [["Trials", all]];
  const hit = memberOf(figure.hit);
  const maybe = memberOf(figure.maybe);
  return [
    ["Counted", all.filter(hit)],
    ["Undetermined", all.filter(maybe)],
    ["Not counted", all.filter((row) => !hit(row) && !maybe(row))],
  ].filter(([name, rows]) => rows.length || name !== "Undetermined");
}

async function bodyOf(row) {
  const number = study.numbers[row];
  let whole = $(`trial-${number}`)?.cloneNode(true);
  if (!whole && study.blocks[row] >= 0) {
    // This markup was escaped when the report was made, as the page's own was.
    const holder = document.createElement("template");
    holder.innerHTML = (await unpack(`block-${study.blocks[row]}`))[number];
    whole = holder.content.firstElementChild;
  }
  if (whole) return [...whole.children].slice(1);
  const name = `${cell("window", row)}/${cell("prompt_id", row)}`;
  return [made("p", `This answer did not fit in the file. In the study, it is ${name}.`, { className: "aside" })];
}

function entryOf(row) {
  const entry = made("details", "", { className: "trial" });
  const summary = made("summary", "");
  summary.append(made("span", cell("prompt", row), { dir: "auto" }), " ", made("small", about(row)));
  entry.append(summary);
  entry.addEventListener("toggle", async () => entry.append(...(await bodyOf(row))), { once: true });
  return entry;
}

function showMore() {
  const shown = $("list").childElementCount;
  $("list").append(...listed.slice(shown, shown + PAGE).map(entryOf));
  const left = listed.length - $("list").childElementCount;
  $("more").hidden = left === 0;
  $("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

function list() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (row) => {
    const text = `${cell("prompt", row)} ${cell("prompt_id", row)} ${about(row)}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  listed = words.length ? chosen.filter(fits) : chosen;
  $("list").replaceChildren();
  showMore();
}

async function openFigure(number) {
  study = await unpack("data");
  const figure = study.figures[number] ?? { label: "All trials" };
  const parts = partsOf(figure);
  const buttons = parts.map(([name, rows]) => {
    const button = made("button", `${name}: ${rows.length.toLocaleString("en")}`, { type: "button" });
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      chosen = rows;
      list();
    });
    return button;
  });
  $("behind").textContent = figure.label;
  $("search").value = "";
  $("parts").replaceChildren(...buttons);
  buttons[Math.max(parts.findIndex(([, rows]) => rows.length), 0)].click();
  dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-figure]");
  // An older browser follows the link instead, to the trials in the page itself.
  if (link && "DecompressionStream" in window) {
    event.preventDefault();
    openFigure(link.dataset.figure);
  }
});
$("close").addEventListener("click", () => dialog.close());
$("more").addEventListener("click", showMore);
$("search").addEventListener("input", list);
window.addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("details.long")) table.open = true;
});
