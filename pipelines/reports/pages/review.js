// Draws a run's test sentences, worst first.
const PAGE = 50;
const ORIGINS = {
  memory: "approved in the memory",
  draft: "a draft from the memory",
  mixed: "from the memory and the network",
  network: "from the network",
};
const FILTERS = {
  "all sentences": () => true,
  "with a warning": ({ warnings }) => warnings,
  "without a warning": ({ warnings }) => !warnings,
  "from the memory": ({ origin }) => origin !== "network",
};

// Marks the words that the other text lacks.
function against(text, other) {
  const pieces = (text) => text.split(/([\p{L}\p{M}\p{N}]+)/u);
  const known = new Set(pieces(other));
  return pieces(text).map((piece, n) => (n % 2 && !known.has(piece) ? html("mark", {}, piece) : piece));
}

function entry(sentence) {
  const { source, translation, reference, chrf, confidence, warnings, origin, links } = sentence;
  const text = (name, content, kind = "") => line(name, html("td", { dir: "auto", class: kind }, content));
  const facts = `chrF ${chrf.toFixed(0)}, expected ${(100 * confidence).toFixed(0)}, ${ORIGINS[origin]}`;
  const details = html("details", {}, html("summary", { class: "note" }, facts));
  details.addEventListener("toggle", () => details.append(attention("Attention", sentence)), { once: true });
  return html("div", { class: "review" },
    html("table", { class: "translations" },
      text("source", source),
      text("translation", against(translation, reference)),
      text("reference", against(reference, translation)),
      warnings ? text("warning", warnings, "warning") : []),
    links ? details : note(facts));
}

const list = html("div", {});
const more = html("button", {}, "Show more");
const choice = html("select", { "aria-label": "Which sentences" },
  each(FILTERS, (name, keep) => html("option", { value: name }, `${name} (${count(figures.sentences.filter(keep).length)})`)));
more.onclick = () => {
  const chosen = figures.sentences.filter(FILTERS[choice.value]);
  list.append(...chosen.slice(list.childElementCount, list.childElementCount + PAGE).map(entry));
  more.hidden = list.childElementCount === chosen.length;
};
choice.onchange = () => {
  list.replaceChildren();
  more.onclick();
};
choice.onchange();

document.querySelector("main").append(html("div", {},
  html("p", {}, figures.verdict),
  html("table", { class: "scores" },
    line("Test", ["BLEU", "chrF"].map((name) => html("th", {}, name))),
    each(figures.scores, (name, { bleu, chrf }) => line(name, [bleu, chrf].map((n) => html("td", {}, n.toFixed(1)))))),
  note(`${figures.spans} Worst first. Marked words are those that only one of translation and reference has.`),
  choice, list, more));
