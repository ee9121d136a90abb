// The owner's page: suggestions that wait, what is approved, the history, and publishing.

import { call, formOf, key, whenUnlocked } from "./api.js";
import { approvalCard, changeCard, editView, suggestionCard, updateList } from "./cards.js";
import { $, counted, element, keepFresh, note, setText } from "./dom.js";

const VIEWS = ["waiting", "approved", "history"];
const PAGE = 30;
const FRESH_SECONDS = 5;
const PUBLISH_SECONDS = 600;

let model = "";
let view = "waiting";
let most = PAGE;
let turn = 0; // Rises with each request, so that an overview from before a change is never shown after it.
let isPublishing = false;

async function post(path, fields, how) {
  turn++;
  return call(`review/${path}`, { model, ...fields }, how).finally(() => turn++);
}

const actions = {
  get model() { return model; },
  decide: async (suggestion, edit) => (await post("decide", { suggestion, edit })).change,
  change: async (action, edits) => (await post("change", { action, edits })).change,
  undo: (change) => post("undo", { change }),
};

/** What the model says today for the suggestions that have no card yet. The cards can do without it. */
async function translations({ model, languages, waiting }) {
  const known = new Set([...$("waiting").children].map((card) => card.key));
  const q = waiting.filter(({ id }) => !known.has(id)).map(({ source }) => source);
  if (view !== "waiting" || !languages || !q.length) return new Map();
  const [source, target] = languages;
  const { translatedText = [] } = await call("translate", { model, source, target, q }, { seconds: 5 }).catch(() => ({}));
  return new Map(q.map((text, n) => [text, translatedText[n]]));
}

async function refresh() {
  if (!key.get() || !$("unlock").hidden) return;
  const mine = ++turn;
  try {
    const overview = await call(`review/overview?${new URLSearchParams({ model, most, search: $("search").value })}`);
    const today = await translations(overview);
    if (mine !== turn) return;
    setText($("problem"), "");
    model = overview.model;
    showCounts(overview);
    showList(overview, today);
    showPublishing(overview);
  } catch (error) {
    setText($("problem"), error.isTemporary ? `${error.message} Trying again…` : error.message);
  }
}

function showCounts({ models, approvedCount, approved }) {
  $("content").hidden = $("publishing").hidden = false;
  $("models").hidden = Object.keys(models).length < 2;
  Object.entries(models).forEach(([name, count], n) => {
    const option = $("models").options[n] ?? $("models").appendChild(element("option"));
    option.value = name;
    setText(option, `${name}: ${count} waiting`);
  });
  $("models").value = model;
  setText($("waiting-count"), String(models[model]));
  setText($("approved-count"), String(approvedCount));
  $("no-approved").textContent = approvedCount && !approved.length ? "No approved pair holds that." : "Nothing is approved yet.";
}

function showList(overview, today) {
  const { waiting, approved, history } = overview;
  const isWhole = overview[view].length < most;
  const latest = (isAbout) => history.find((change) => !change.is_undone && isAbout(change));
  if (view === "waiting") {
    const gone = updateList(view, waiting, ({ id }) => id, (item) => suggestionCard(item, today.get(item.source), actions));
    for (const card of gone.filter((card) => isWhole || card.key < waiting.at(-1).id)) {
      card.isClosed(latest(({ suggestion }) => suggestion?.id === card.key));
    }
  } else if (view === "approved") {
    const keyOf = ({ source, context }) => JSON.stringify([source, context]);
    for (const card of updateList(view, approved, keyOf, (item) => approvalCard(item, actions))) {
      const change = latest(({ edits }) => edits.some((edit) => keyOf(edit) === card.key));
      if (isWhole || change?.action === "taken back") card.isClosed(change);
    }
  } else updateList(view, history, ({ id }) => id, (item) => changeCard(item, actions));
  $(`no-${view}`).hidden = $(view).children.length > 0;
  $("more").hidden = isWhole;
}

function showPublishing({ canPublish, isPublished }) {
  $("publish").hidden = !canPublish;
  $("by-hand").hidden = canPublish;
  $("command").textContent = `reorder-tf export work/${model} --memory ${model}.xlsx`;
  if (isPublishing) return;
  const state = isPublished ? "All your changes are published." : "Some changes are not published yet.";
  setText($("published"), canPublish ? state : "To publish from this page, start the server with --workdir.");
  $("publish").classList.toggle("primary", !isPublished);
  if (isPublished) $("publish-problem").textContent = "";
}

async function publish() {
  if (isPublishing) return;
  isPublishing = true;
  [$("published").textContent, $("publish-problem").textContent] = ["Publishing… It may take a minute.", ""];
  await post("publish", {}, { seconds: PUBLISH_SECONDS }).catch((error) => ($("publish-problem").textContent = error.message));
  isPublishing = false;
  refresh();
}

/** Starts the list anew, without the cards that are decided. Typed edits come back with their cards. */
function open(name = view) {
  [view, most] = [name, PAGE];
  for (const each of VIEWS) {
    $(`show-${each}`).ariaPressed = String(each === view);
    $(`${each}-view`).hidden = each !== view;
    $(`no-${each}`).hidden = true;
    $(each).replaceChildren();
  }
  refresh();
}

const reporting = (act) => () => act().catch((error) => $("upload-result").replaceChildren(element("p", { className: "problem" }, error.message)));

async function download() {
  const blob = await call(`review/download?${new URLSearchParams({ model })}`, undefined, { asBlob: true, seconds: 120 });
  element("a", { href: URL.createObjectURL(blob), download: `${model}.xlsx` }).click();
}

/** Shows what a spreadsheet would change, and changes it only when the owner agrees. */
async function upload() {
  const form = formOf({ model, file: $("file").files[0] });
  $("file").value = "";
  $("upload-result").replaceChildren(note("Reading it…"));
  const found = await call("review/compare", form, { seconds: 120 });
  const group = (edits, title, isOpen) => (edits.length
    ? element("details", { open: isOpen }, element("summary", {}, `${counted(edits.length, "row")} ${title}`), ...edits.map(editView)) : "");
  const approve = (edits, className, name) => {
    const onclick = reporting(async () => {
      $("upload-result").replaceChildren(note("Saving…"));
      await actions.change("uploaded", edits);
      $("upload-result").replaceChildren(note(`Approved ${counted(edits.length, "row")}. The history can undo that.`));
      open();
    });
    return element("button", { className, onclick }, name);
  };
  $("upload-result").replaceChildren(
    found.new.length ? group(found.new, "to approve", true) : element("p", {}, "It holds nothing new."),
    group(found.outdated, "that you have since changed or taken back, left out"),
    group(found.broken, "with other tags or placeholders than the original, left out"),
    found.halves.length ? note(`Left out row ${found.halves.join(", ")}, where one side is blank or struck out.`) : "",
    note("A row that the file lacks stays approved."),
    element("div", { className: "buttons" },
      element("button", { onclick: () => $("upload-result").replaceChildren() }, "Cancel"),
      found.outdated.length ? approve([...found.new, ...found.outdated], "", "Approve the older rows too") : "",
      found.new.length ? approve(found.new, "primary", `Approve ${counted(found.new.length, "row")}`) : ""));
}

if (location.hash) {
  key.set(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
for (const name of VIEWS) $(`show-${name}`).onclick = () => open(name);
$("models").onchange = () => {
  model = $("models").value;
  $("upload-result").replaceChildren();
  open();
};
$("more").onclick = () => {
  most += PAGE;
  refresh();
};
$("search").oninput = () => open();
$("publish").onclick = publish;
$("download").onclick = reporting(download);
$("upload").onclick = () => $("file").click();
$("file").onchange = reporting(upload);
$("unlock").hidden = Boolean(key.get());
document.addEventListener("acted", refresh);
whenUnlocked("review/overview", refresh);
keepFresh(refresh, FRESH_SECONDS);
open();
