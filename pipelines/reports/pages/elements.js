// What all pages are made of. Sentences enter a page as text nodes only, never as markup.
"use strict";

const figures = JSON.parse(document.getElementById("figures").textContent);
const maker = (namespace) => (tag, attributes, ...children) => {
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity));
  return element;
};
const html = maker("1999/xhtml");
const svg = maker("2000/svg");
const each = (object, make) => Object.entries(object).map(([name, value]) => make(name, value));
const count = (number) => number.toLocaleString("en");
const note = (text) => html("p", { class: "note" }, text);
const line = (heading, cells) => html("tr", {}, html("th", {}, heading), cells);

function grid(caption, source, target, links) {
  const linked = new Set(links.map(String));
  return html("figure", {},
    html("table", { class: "grid" },
      line("", source.map((word) => html("th", {}, html("bdi", {}, word)))),
      target.map((word, j) => line(html("bdi", {}, word),
        source.map((_, i) => html("td", { class: linked.has(`${i},${j}`) ? "linked" : "" }))))),
    html("figcaption", {}, caption));
}

const attention = (caption, { words, translation, links }) => !links ? [] :
  grid(caption, words.split(" "), translation.trim().split(/\s+/), links.split(" ").map((link) => link.split("-")));
