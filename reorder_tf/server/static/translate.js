// The translation page. It asks for what is missing when typing pauses, with one request at a time.

import { call, key, whenUnlocked } from "./api.js";
import { askForCorrection } from "./correction.js";
import { $, element, keepFresh, setText, tabStore } from "./dom.js";
import { acceptFiles } from "./files.js";
import { showKeys } from "./keys.js";
import { markSource, showTranslation } from "./output.js";
import { passagesOf, readPart, sentencesIn } from "./passages.js";

const REQUEST_CHARACTERS = 500; // A long text is asked for in parts, and appears as they come.
const SLOW_SECONDS = 3;
const RETRY_SECONDS = [1, 2, 4, 8];
const FRESH_SECONDS = 10;
const savedText = tabStore("text");

let settings;
let model; // One of `directions()`.
let answers = new Map(); // For each passage, so that an edit asks only for what it changed.
let timer;
let isAsking = false;
let failures = 0;

const currentPassages = () => passagesOf($("source").value, answers, model);

function show(problem = "") {
  $("output").ariaBusy = "false";
  setText($("problem"), problem);
  showTranslation(currentPassages(), model);
}

function translateIn(seconds) {
  clearTimeout(timer);
  timer = setTimeout(translate, 1000 * seconds);
}

async function ask(missing) {
  let size = 0;
  const q = missing.filter((text, n) => (size += text.length) <= REQUEST_CHARACTERS || n === 0);
  const into = answers;
  const slow = setTimeout(() => failures || show("The server is slow to answer. Still waiting…"), 1000 * SLOW_SECONDS);
  try {
    const found = await call("page/sentences", { model: model.name, reverse: model.isReverse, q }, { seconds: 20 + q[0].length / 100 });
    q.forEach((text, n) => into.set(text, found[n].map(readPart)));
  } finally {
    clearTimeout(slow);
  }
}

async function translate() {
  if (isAsking) return;
  isAsking = true;
  try {
    for (let isFirst = true; ; isFirst = false) {
      if ($("source").value.length > settings.charLimit) {
        throw new Error(`This is over ${settings.charLimit.toLocaleString("en")} characters. Translate it in parts.`);
      }
      const missing = currentPassages().filter(({ parts }) => !parts);
      if (!missing.length) break;
      if (!isFirst && missing.length > 1) show();
      await ask([...new Set(missing.map(({ text }) => text))]);
      failures = 0;
    }
    answers = new Map(currentPassages().map(({ text }) => [text, answers.get(text)]));
    clearTimeout(timer);
    show();
  } catch (error) {
    show(error.isTemporary ? `${error.message} Trying again…` : error.message);
    if (error.isTemporary) translateIn(RETRY_SECONDS[failures++] ?? RETRY_SECONDS.at(-1));
  } finally {
    isAsking = false;
  }
}

function edited() {
  const text = $("source").value;
  savedText.set(text.length > settings.charLimit ? undefined : text);
  $("clear").hidden = !text;
  $("output").ariaBusy = "true";
  markSource(model.isReverse ? [] : sentencesIn(currentPassages()), model.source);
  if (text) translateIn(settings.frontendTimeout / 1000);
  else show();
}

/** The models, and the way back for each whose examples no other model shows in that direction. */
function directions() {
  const isServed = ({ source, target }) => settings.models.some((each) => each.source.code === source.code && each.target.code === target.code);
  const back = (each) => ({ ...each, id: `${each.name} back`, source: each.target, target: each.source, isReverse: true });
  const reversed = settings.models.filter((each) => each.hasExamples).map(back).filter((each) => !isServed(each));
  return [...settings.models.map((each) => ({ ...each, id: each.name })), ...reversed];
}

const titleOf = ({ source, target }) => `${source.name} to ${target.name}`;

function offerDirections() {
  const all = directions();
  const isAlone = (one) => all.filter((each) => titleOf(each) === titleOf(one)).length === 1;
  const option = (each) => element("option", { value: each.id },
    titleOf(each), each.isReverse ? " (examples only)" : "", isAlone(each) ? "" : ` (${each.name})`);
  $("models").replaceChildren(...all.map(option));
  $("models").hidden = all.length < 2;
}

/** Where the machine is poor or missing, the examples take the translation's place. */
function arrange() {
  const examplesLead = Boolean(model.isReverse || (model.hasExamples && model.isPoor));
  $("examples").hidden = !model.hasExamples;
  $("machine").hidden = !examplesLead || Boolean(model.isReverse);
  if (examplesLead === $("machine").contains($("result"))) return;
  if (examplesLead) {
    $("sides").append($("examples"));
    $("machine").append($("result"), $("below"));
    $("examples-bar").after($("stepper"));
  } else {
    $("sides").append($("result"));
    $("machine").after($("below"));
    $("insight").after($("examples"));
    $("insight").prepend($("stepper"));
  }
}

function use(id) {
  const before = model;
  model = directions().find((each) => each.id === id) ?? directions()[0];
  $("models").value = model.id;
  if (model.id === before?.id && model.stamp === before.stamp) return;
  answers = new Map();
  document.title = $("title").textContent = titleOf(model);
  $("source-name").textContent = model.source.name;
  $("target-name").textContent = model.target.name;
  $("drop").hidden = Boolean(model.isReverse);
  $("correct").hidden = !settings.suggestions || Boolean(model.isReverse);
  arrange();
  if (model.id !== before?.id) {
    showKeys($("source-keys"), () => $("source"), model.source);
    showTranslation([], model);
  }
  edited();
}

async function copy() {
  const text = $("output").textContent;
  // Over plain HTTP there is no clipboard API, but a page may fill in a copy command.
  const byCommand = () => {
    document.oncopy = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    getSelection().selectAllChildren($("output"));
    const isDone = document.execCommand("copy");
    document.oncopy = null;
    return isDone;
  };
  const isDone = await (navigator.clipboard?.writeText(text).then(() => true, byCommand) ?? byCommand());
  $("copy").textContent = isDone ? "Copied" : "Selected: copy it yourself";
}

/** A new version may have withdrawn a wording that is on the screen. */
async function refreshSettings() {
  const latest = await call("frontend/settings").catch(() => settings);
  if (JSON.stringify(latest) === JSON.stringify(settings)) return;
  settings = latest;
  offerDirections();
  use(model.id);
}

async function start() {
  try {
    settings = await call("frontend/settings");
  } catch (error) {
    setText($("problem"), `${error.message} Trying again…`);
    return setTimeout(start, 1000 * SLOW_SECONDS);
  }
  $("unlock").hidden = !settings.keyRequired || Boolean(key.get());
  $("source").value ||= savedText.get() ?? "";
  $("source").oninput = edited;
  $("copy").onclick = copy;
  $("correct").onclick = $("suggest").onclick = () => askForCorrection(currentPassages(), model);
  $("clear").onclick = () => {
    $("source").value = "";
    $("source").focus();
    edited();
  };
  $("models").onchange = () => {
    history.replaceState(null, "", `?${new URLSearchParams({ model: $("models").value })}`);
    use($("models").value);
  };
  whenUnlocked("page/key", edited);
  acceptFiles(settings, () => model);
  offerDirections();
  use(new URLSearchParams(location.search).get("model"));
  keepFresh(refreshSettings, FRESH_SECONDS);
}

start();
