// The corpus beside the chosen sentence: a gloss, similar approved pairs, and the pairs that hold a touched word.

import { call } from "./api.js";
import { $, direction, element, note, written } from "./dom.js";

const RETRY_SECONDS = 3;
const wanted = new Map(); // For each holder, its latest request. The answer to an earlier one is dropped.
let model;

/** Fills `holder` with the nodes that `render` makes of the server's answer. */
async function load(holder, fields, render) {
  const request = { model: model.name, reverse: model.isReverse, ...fields };
  const id = JSON.stringify([model.stamp, request]);
  if (wanted.get(holder) === id) return;
  wanted.set(holder, id);
  holder.ariaBusy = "true";
  while (wanted.get(holder) === id) {
    let nodes, isTemporary;
    try {
      nodes = render(await call("page/examples", request));
    } catch (error) {
      [nodes, isTemporary] = [[note(`The examples are missing. ${error.message}`)], error.isTemporary];
    }
    if (wanted.get(holder) !== id) return;
    holder.replaceChildren(...nodes);
    holder.ariaBusy = "false";
    if (!isTemporary) return;
    await new Promise((resolve) => setTimeout(resolve, 1000 * RETRY_SECONDS));
  }
}

function clear(holder) {
  wanted.delete(holder);
  holder.replaceChildren();
}

const uses = element("div", { id: "uses", role: "status" });
let shown;

export function showExamples(sentence, by) {
  if (sentence !== shown || by !== model) clear(uses);
  [shown, model] = [sentence, by];
  if (!model.hasExamples) return;
  $("examples-help").hidden = Boolean(sentence);
  if (!sentence) return clear($("found"));
  load($("found"), { q: sentence }, ({ gloss, similar }) => [
    element("h3", {}, "Word by word"),
    element("div", { className: "gloss", dir: direction(sentence) }, ...gloss.map(glossed)),
    note("Tap a word to see it in sentences.", gloss.some(({ origin }) => origin === "corpus") ? " A meaning in italics is a guess." : ""),
    uses,
    element("h3", {}, "Similar sentences, with their differences marked"),
    similar.length ? list(similar, model.source, model.target) : note("No approved sentence is like this one."),
  ]);
}

/** `isTranslation` says that the word is one of the translation. */
export function showUses(word, isTranslation) {
  if (!model.hasExamples) return;
  const [of, other] = isTranslation ? [model.target, model.source] : [model.source, model.target];
  const bare = word.replace(/^\p{P}+|\p{P}+$/gu, "");
  load(uses, { word, in_translation: isTranslation }, (found) => [
    element("h3", {}, "Sentences with ", element("bdi", written(bare, of), bare)),
    found.uses.length ? list(found.uses, of, other) : note("No approved sentence holds it."),
  ]);
}

function glossed({ word, senses, origin, like }) {
  const meaning = senses.join(", ");
  const onclick = () => {
    for (const each of button.parentNode.children) each.classList.toggle("touched", each === button);
    showUses(word, false);
  };
  const button = element("button", { onclick },
    element("b", written(word, model.source), word),
    element("span", { ...written(meaning, model.target), className: origin }, meaning || "–"),
    like ? element("small", {}, "as for ", element("bdi", written(like, model.source), like)) : "");
  return button;
}

function list(pairs, of, other) {
  const item = ({ source, target, source_marks, target_marks, missing = [] }) => element("li", {},
    element("p", written(source, of), ...marked(source, source_marks)),
    element("p", { ...written(target, other), className: "translation" }, ...marked(target, target_marks)),
    missing.length ? note("Only in yours: ", element("bdi", written(missing.join(" "), of), missing.join(", "))) : "");
  return element("ul", { className: "pairs" }, ...pairs.map(item));
}

/** The server counts code points, and JavaScript's strings do not. */
function marked(text, marks) {
  const characters = [...text];
  const slice = (from, to) => characters.slice(from, to).join("");
  const nodes = marks.flatMap(([from, to], n) => [slice(marks[n - 1]?.[1] ?? 0, from), element("mark", {}, slice(from, to))]);
  return [...nodes, slice(marks.at(-1)?.[1] ?? 0)];
}
