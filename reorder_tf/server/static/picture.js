// The source, its reordered reading and the translation, in columns: these fit a phone, and either direction of writing.

import { element, written } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const ROW_REM = 2; // As in translate.css.

export function picture({ words, order, wording: { links, text } }, model) {
  const output = text.split(/\s+/).filter(Boolean);
  const rows = Math.max(words.length, output.length);
  const place = new Map(order.map((word, n) => [word, n]));
  const isMoved = (word) => place.get(word) !== word;

  const column = (title, language, items) => [
    element("h3", {}, title),
    element("ol", {}, ...items.map(([text, moved]) =>
      element("li", { ...written(text, language), title: text, className: moved ? "moved" : "" }, text))),
  ];
  const source = (numbers) => numbers.map((word) => [words[word], isMoved(word)]);
  const parts = [
    column("As written", model.source, source([...words.keys()])),
    [element("span"), curves(order.map((word, n) => [word, n, isMoved(word)]), rows)],
    column("Reordered", model.source, source(order)),
    [element("span"), curves(links.map(([word, to]) => [place.get(word), to]), rows)],
    column("Translated", model.target, output.map((word) => [word])),
  ];
  const note = order.some(isMoved)
    ? `The model also reads the words in the order that it expects of ${model.target.name}.`
    : "The model reads these words in the order in which they stand.";
  return [element("p", { className: "note" }, note), element("div", { className: "picture" }, ...parts.flat())];
}

function curves(ends, rows) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 1 ${rows}`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.ariaHidden = "true";
  svg.style.height = `${ROW_REM * rows}rem`;
  for (const [from, to, moved] of ends) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    const [left, right] = [from + 0.44, to + 0.44];
    path.setAttribute("d", `M0 ${left} C.5 ${left} .5 ${right} 1 ${right}`);
    path.classList.toggle("moved", Boolean(moved));
  }
  return svg;
}
