// The translation with its marks, and the verdict, wordings and picture of the chosen sentence.

import { $, counted, differences, direction, element, setText, written } from "./dom.js";
import { showExamples, showUses } from "./examples.js";
import { pick, sentencesIn } from "./passages.js";
import { picture } from "./picture.js";
import { inPlainWords, verdict } from "./warnings.js";

let model;
let sentences = [];
let chosen;

const isStale = () => $("output").ariaBusy === "true";
const atCaret = () => sentences.findLast(({ start }) => start <= $("source").selectionStart) ?? sentences[0];

/** A passage that has no answer yet shows as three dots. */
export function showTranslation(passages, by) {
  [model, sentences] = [by, sentencesIn(passages)];
  const isWhole = passages.length > 0 && passages.every(({ parts }) => parts);
  const nodesOf = ({ parts }) => parts?.map((part) => part.gap ?? sentenceNode(part)) ?? [element("span", { className: "pending" })];
  $("output").replaceChildren(...passages.flatMap((passage) => [passage.before, ...nodesOf(passage)]));
  Object.assign($("output"), written($("output").textContent, model.target), { tabIndex: sentences.length ? 0 : -1 });
  const isApproved = isWhole && sentences.every(({ origin }) => origin === "memory");
  $("label").textContent = isApproved ? "Translation memory" : "Machine translation";
  $("copy").textContent = "Copy";
  $("copy").hidden = $("actions").hidden = !isWhole;
  $("suggest").hidden = !isWhole || !model.isPoor || $("correct").hidden;
  $("below").hidden = !sentences.length;
  $("stepper").hidden = sentences.length < 2;
  const same = sentences.find(({ id }) => id === chosen?.id) ?? sentences[0];
  choose(document.activeElement === $("source") ? atCaret() : same);
  const doubts = sentences.some(({ wording }) => wording?.warnings.length) ? " There are warnings below." : "";
  const isSpoken = chosen?.wording && !model.isPoor;
  setText($("spoken"), isSpoken ? `${$("label").textContent}: ${chosen.wording.text}${doubts}` : "");
}

/** Marks the doubtful words behind the source text, and these `touched` words of the chosen sentence. */
export function markSource(marked, language, touched = []) {
  const text = $("source").value;
  const nodes = [];
  let end = 0;
  for (const sentence of marked) {
    sentence.spans.forEach((span, word) => {
      const isDoubted = sentence.wording.doubted.has(word);
      const isTouched = sentence === chosen && touched.includes(word);
      if (!span || !(isDoubted || isTouched)) return;
      const [from, to] = span.map((offset) => sentence.start + offset);
      const className = isTouched ? "touched" : "";
      nodes.push(text.slice(end, from), element(isDoubted ? "mark" : "span", { className }, text.slice(from, to)));
      end = to;
    });
  }
  $("mirror").replaceChildren(...nodes, `${text.slice(end)}\n`);
  $("mirror").dir = $("source").dir = direction(/\p{L}/u.test(text) ? text : language.letters);
  $("mirror").lang = $("source").lang = language.code;
}

function sentenceNode(sentence) {
  sentence.node = element("span", { className: "sentence" });
  if (sentence.wording) writeWords(sentence);
  return sentence.node;
}

function writeWords(sentence) {
  let count = 0;
  const nodes = sentence.wording.text.split(/(\s+)/).filter(Boolean).map((part) => {
    if (!part.trim()) return part;
    const place = count++;
    return element(isGuess(sentence, part, place) ? "mark" : "span", { onclick: () => touch(sentence, place) }, part);
  });
  sentence.node.replaceChildren(...nodes);
}

const sourcesOf = ({ links }, place) => links.filter(([, to]) => to === place).map(([from]) => from).sort((a, b) => a - b);

/** Attention spills over to the next word, so one doubtful source among several is not enough. */
function isGuess({ wording, words }, word, place) {
  if (wording.added.includes(word.replace(/^\p{P}+|\p{P}+$/gu, ""))) return true;
  const sources = sourcesOf(wording, place);
  const doubted = sources.filter((each) => wording.guessed.has(each));
  return 2 * doubted.length > sources.length || doubted.some((each) => word.includes(words[each]));
}

function touch(sentence, place) {
  if (sentence !== chosen) choose(sentence);
  const word = sentence.node.children[place];
  const sources = sourcesOf(sentence.wording, place);
  $("output").querySelector(".touched")?.classList.remove("touched");
  word.classList.add("touched");
  if (!isStale()) markSource(sentences, model.source, sources);
  const isolated = (text, language) => element("bdi", written(text, language), text);
  const source = sources.map((each) => sentence.words[each]).join(" ");
  const from = source ? [" comes from ", isolated(source, model.source)] : [" cannot be traced to a word"];
  $("trace").replaceChildren(isolated(word.textContent, model.target), ...from);
  showUses(word.textContent, true);
}

function choose(sentence) {
  chosen = sentence;
  for (const each of sentences) each.node.classList.toggle("chosen", each === chosen && sentences.length > 1);
  setText($("place"), `Sentence ${sentences.indexOf(chosen) + 1} of ${sentences.length}`);
  showExamples(chosen?.source, model);
  $("choice").hidden = !(chosen?.wordings.length > 1);
  const hadFocus = $("wordings").contains(document.activeElement);
  $("wordings").replaceChildren(...(chosen?.wordings ?? []).map(option));
  if (hadFocus) $("wordings").querySelector(":checked")?.focus();
  describeWording();
}

function option(wording) {
  const onchange = () => {
    pick(chosen, wording);
    writeWords(chosen);
    describeWording();
    $("copy").textContent = "Copy";
  };
  const radio = element("input", { type: "radio", name: "wording", checked: wording === chosen.wording, onchange });
  // What this wording risks, beyond the warnings that all of them share.
  const isShared = ({ whole }) => chosen.wordings.every(({ warnings }) => warnings.some((each) => each.whole === whole));
  const risks = wording.warnings.filter((warning) => !isShared(warning)).flatMap((warning) => [...inPlainWords(warning), " "]);
  const text = element("span", written(wording.text, model.target), ...differences(wording.text, chosen.wordings[0].text, "b"));
  return element("label", {}, radio, element("span", {}, text, element("small", { className: "note" }, ...risks)));
}

function describeWording() {
  const wording = chosen?.wording;
  $("output").querySelector(".touched")?.classList.remove("touched");
  if (!isStale()) markSource(wording ? sentences : [], model.source);
  if (!wording) return;
  $("trace").textContent = wording.links.length ? "Tap a word to see its source." : "";
  $("verdict").textContent = verdict(chosen.origin, wording);
  $("warnings").replaceChildren(...warningsOf(chosen));
  const others = sentences.filter((each) => each !== chosen && each.wording.warnings.length);
  $("elsewhere").hidden = !others.length;
  $("elsewhere-name").textContent = `Also check ${counted(others.length, "other sentence")}`;
  $("other-warnings").replaceChildren(...others.map(otherSentence));
  $("reading").hidden = !wording.links.length;
  $("picture").replaceChildren(...picture(chosen, model));
}

const warningsOf = ({ wording }) => wording.warnings.map((warning) => element("li", {}, ...inPlainWords(warning)));

function otherSentence(sentence) {
  const onclick = () => {
    choose(sentence);
    $("verdict").focus();
  };
  const name = element("button", { className: "link", onclick }, `Sentence ${sentences.indexOf(sentence) + 1}`);
  return element("div", {}, name, element("ul", { className: "warnings" }, ...warningsOf(sentence)));
}

const stepSentence = (step) => choose(sentences.at((sentences.indexOf(chosen) + step) % sentences.length));

function stepWord(step) {
  const now = [...chosen.node.children].findIndex((word) => word.classList.contains("touched"));
  const next = now < 0 ? 0 : now + ($("output").dir === "rtl" ? -step : step);
  if (chosen.node.children[next]) touch(chosen, next);
}

$("previous").onclick = () => stepSentence(-1);
$("next").onclick = () => stepSentence(1);
$("output").onkeydown = (event) => {
  const [move, step] = { ArrowLeft: [stepWord, -1], ArrowRight: [stepWord, 1], ArrowUp: [stepSentence, -1], ArrowDown: [stepSentence, 1] }[event.key] ?? [];
  if (!move || !chosen || event.altKey || event.shiftKey) return;
  event.preventDefault();
  move(step);
};
$("source").onclick = $("source").onkeyup = ({ key }) => {
  if (key !== "Tab" && !isStale() && atCaret() !== chosen) choose(atCaret());
};
