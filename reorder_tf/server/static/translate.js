// The page: it translates when typing pauses, with one request at a time.

import { call, hasKey, pairOf, whenUnlocked } from "./api.js";
import { askForCorrection } from "./correction.js";
import { $, element } from "./dom.js";
import { markSource } from "./editor.js";
import { acceptFiles } from "./files.js";
import { showKeys } from "./keys.js";
import { chosenPassage, showTranslation, shownText, wholeTranslation } from "./output.js";
import { readAnswer, splitPassages } from "./passages.js";

const CHOICES = 4;
let settings;
let model;
let answers = new Map(); // Of the passages on the page, so that an edit asks only for what it changed.
let pause;
let isAsking = false;

function currentPassages() {
  const whole = $("source").value;
  let end = 0;
  return splitPassages(whole).map(({ text, start }) => {
    const gap = whole.slice(end, start);
    end = start + text.length;
    return { text, start, gap, answer: answers.get(text) };
  });
}

async function ask(texts) {
  const [by, into] = [model, answers];
  // More than the beam holds would widen the search, and so might change the best.
  const alternatives = Math.min(CHOICES, by.beam) - 1;
  const { details } = await call("translate", { ...pairOf(by), q: texts, alternatives, details: true });
  texts.forEach((text, n) => into.set(text, readAnswer(text, details[n])));
}

async function translate() {
  if (isAsking) return;
  isAsking = true;
  try {
    for (;;) {
      if ($("source").value.length > settings.charLimit) {
        throw new Error(`This is over ${settings.charLimit.toLocaleString("en")} characters. Translate it in parts.`);
      }
      const missing = currentPassages().filter(({ answer }) => !answer);
      if (!missing.length) break;
      await ask([...new Set(missing.map(({ text }) => text))]);
    }
    const passages = currentPassages();
    answers = new Map(passages.map(({ text, answer }) => [text, answer]));
    finish(passages, "");
  } catch (error) {
    finish([], error.message);
  }
}

function finish(passages, problem) {
  isAsking = false;
  clearTimeout(pause);
  $("output").ariaBusy = "false";
  $("problem").textContent = problem;
  showTranslation(passages, model);
}

function edited() {
  $("clear").hidden = !$("source").value;
  $("output").ariaBusy = "true";
  markSource(currentPassages(), model.source);
  clearTimeout(pause);
  pause = setTimeout(translate, $("source").value ? settings.frontendTimeout : 0);
}

const titleOf = ({ source, target }) => `${source.name} to ${target.name}`;

function use(name) {
  model = settings.models.find((each) => each.name === name) ?? settings.models[0];
  answers = new Map();
  document.title = $("title").textContent = titleOf(model);
  $("models").value = model.name;
  $("source-name").textContent = model.source.name;
  $("target-name").textContent = model.target.name;
  showKeys($("source-keys"), $("source"), model.source);
  showTranslation([], model);
  edited();
}

function offerModels() {
  const isAlone = (one) => settings.models.filter((each) => titleOf(each) === titleOf(one)).length === 1;
  const option = (each) => element("option", { value: each.name }, titleOf(each), isAlone(each) ? "" : ` (${each.name})`);
  $("models").append(...settings.models.map(option));
  $("models").hidden = settings.models.length < 2;
  $("models").onchange = () => {
    history.replaceState(null, "", `?${new URLSearchParams({ model: $("models").value })}`);
    use($("models").value);
  };
}

async function copy() {
  if (navigator.clipboard) await navigator.clipboard.writeText(wholeTranslation());
  else {
    // Over plain HTTP, a page has only the selection to copy from.
    getSelection().selectAllChildren($("output"));
    document.execCommand("copy");
  }
  $("copy").textContent = "Copied";
}

async function start() {
  settings = await call("frontend/settings");
  $("unlock").hidden = !settings.keyRequired || hasKey();
  $("correct").hidden = !settings.suggestions;
  $("source").oninput = edited;
  $("copy").onclick = copy;
  $("correct").onclick = () => askForCorrection(chosenPassage().text, shownText(chosenPassage()), model);
  $("clear").onclick = () => {
    $("source").value = "";
    $("source").focus();
    edited();
  };
  whenUnlocked(edited);
  acceptFiles(settings, () => model);
  offerModels();
  use(new URLSearchParams(location.search).get("model"));
}

start().catch((error) => ($("problem").textContent = error.message));
