// The translation, and what is known of the passage that was touched last.

import { $, element, written } from "./dom.js";
import { markSource } from "./editor.js";
import { picture } from "./picture.js";
import { inPlainWords, verdict } from "./warnings.js";

let passages = [];
let model;
let chosen;

export const chosenPassage = () => chosen;
export const shownText = ({ answer }) => answer.choices[answer.picked];

/** Every passage has its `answer`. */
export function showTranslation(answered, by) {
  const place = passages.indexOf(chosen);
  [passages, model] = [answered, by];
  $("output").replaceChildren(...passages.map(paragraph));
  const isApproved = passages.length && passages.every(({ answer }) => answer.origin === "memory");
  $("label").textContent = isApproved ? "Translation memory" : "Machine translation";
  $("copy").hidden = $("actions").hidden = $("insight").hidden = !passages.length;
  $("copy").textContent = "Copy";
  markSource(passages, model.source);
  chosen = undefined;
  if (passages.length) choose(passages[place] ?? passages[0]);
  const doubts = passages.some(({ answer }) => answer.warnings.length) ? " There are warnings below." : "";
  $("spoken").textContent = chosen ? `${$("label").textContent}: ${shownText(chosen)}${doubts}` : "";
}

export const wholeTranslation = () => passages.map((each, n) => (n ? each.gap : "") + shownText(each)).join("");

function paragraph(passage) {
  const line = (passage.line = element("p", { tabIndex: 0, onfocus: () => choose(passage) }));
  line.setAttribute("aria-describedby", "keys-help");
  line.classList.toggle("apart", passage.start > 0 && passage.gap.length > 1);
  line.classList.toggle("doubted", passage.answer.warnings.length > 0);
  line.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.shiftKey) return;
    const now = [...line.children].findIndex((word) => word.classList.contains("touched"));
    const next = now < 0 ? 0 : now + (line.dir === "rtl" ? -step : step);
    if (line.children[next]) touch(passage, next);
  };
  writeWords(passage);
  return line;
}

/** The links hold for the best translation. In another, they hold for the words that it shares. */
function sourcesOf({ answer }, word, place) {
  const best = answer.picked ? answer.translation.split(/\s+/).filter(Boolean).indexOf(word) : place;
  return answer.links.filter(([, to]) => to === best).map(([from]) => from).sort((a, b) => a - b);
}

/** Attention spills over to the next word, so one doubtful source among several is not enough. */
function isGuess({ added, guessed, words }, word, sources) {
  if (added.includes(word.replace(/^\p{P}+|\p{P}+$/gu, ""))) return true;
  const doubted = sources.filter((each) => guessed.has(each));
  return 2 * doubted.length > sources.length || doubted.some((each) => word.includes(words[each]));
}

function writeWords(passage) {
  const text = shownText(passage);
  let count = 0;
  const nodes = text.split(/(\s+)/).filter(Boolean).map((part) => {
    if (!part.trim()) return part;
    const place = count++;
    const isDoubted = isGuess(passage.answer, part, sourcesOf(passage, part, place));
    return element(isDoubted ? "mark" : "span", { onclick: () => touch(passage, place) }, part);
  });
  Object.assign(passage.line, written(text, model.target)).replaceChildren(...nodes);
}

function touch(passage, place) {
  const word = passage.line.children[place];
  const words = sourcesOf(passage, word.textContent, place);
  untouch();
  word.classList.add("touched");
  if ($("output").ariaBusy !== "true") markSource(passages, model.source, { passage, words });
  const isolated = (text, language) => element("bdi", written(text, language), text);
  const source = words.map((each) => passage.answer.words[each]).join(" ");
  const from = source ? [" comes from ", isolated(source, model.source)] : [" cannot be traced to a word"];
  $("trace").replaceChildren(isolated(word.textContent, model.target), ...from);
}

function untouch() {
  $("output").querySelector(".touched")?.classList.remove("touched");
  $("trace").textContent = chosen.answer.links.length ? "Touch a word to see its source." : "";
  if ($("output").ariaBusy !== "true") markSource(passages, model.source);
}

function choose(passage) {
  if (passage === chosen) return;
  const { answer } = (chosen = passage);
  for (const each of passages) each.line.classList.toggle("chosen", each === passage);
  untouch();
  $("verdict").textContent = verdict(answer) + (passages.length > 1 ? ` (passage ${passages.indexOf(passage) + 1})` : "");
  $("warnings").replaceChildren(...answer.warnings.map((warning) => element("li", {}, ...inPlainWords(warning))));
  $("choice").hidden = answer.choices.length < 2;
  $("alternatives").replaceChildren(...answer.choices.map((text, n) => alternative(passage, text, n)));
  $("reading").hidden = !answer.links.length;
  $("picture").replaceChildren(...picture(answer, model));
}

function alternative(passage, text, number) {
  const onchange = () => {
    passage.answer.picked = number;
    writeWords(passage);
    untouch();
  };
  const radio = element("input", { type: "radio", name: "choice", checked: number === passage.answer.picked, onchange });
  return element("label", written(text, model.target), radio, text);
}
