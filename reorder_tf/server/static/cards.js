// The cards of the review page. None moves or vanishes under a finger: a decided card stays where it is.

import { $, counted, differences, direction, element, grow, note, setText, tabStore } from "./dom.js";

const ACTIONS = { approved: "Approved", rejected: "Rejected", edited: "Edited", "taken back": "Taken back", uploaded: "Uploaded", imported: "Imported from the earlier workbook" };
const drafts = tabStore("edit");

const when = (seconds) => new Date(1000 * seconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const text = (words, className = "") => element("p", { dir: direction(words), translate: false, className }, words);
const titled = (title, words) => element("div", {}, note(title), text(words));
const comparison = (today, suggested) => element("div", {},
  note("What the model says, with the changed words marked"),
  element("p", { dir: direction(today), translate: false }, ...differences(today, suggested, "mark")));

/** Brings the list `id` up to date with `items`. Cards that are there stay, with their focus and typed text. */
export function updateList(id, items, keyOf, make) {
  const list = $(id);
  const cards = new Map([...list.children].map((card) => [card.key, card]));
  let next = null;
  for (const item of [...items].reverse()) {
    const key = keyOf(item);
    // A new suggestion goes to the end, even below those that are decided.
    next = cards.get(key) ?? list.insertBefore(Object.assign(make(item), { key }), next);
    cards.delete(key);
    next.update(item);
  }
  return [...cards.values()];
}

/**
 * A source with a translation that can be edited, and a button against it and one for it.
 * `against` and `inFavour` take the card's state, make the change, and give its id.
 */
function decisionCard({ id, head, label, offered, names, against, inFavour, undo }) {
  const field = element("textarea", { className: "field", rows: 2, dir: direction(offered), spellcheck: false, translate: false });
  const present = element("div");
  const status = element("p", { className: "outcome", role: "status" });
  const problem = element("p", { className: "problem", role: "alert" });
  let replaces, lastChange;
  let isBusy = false;
  let isSettled = false;

  const button = (className, act) => element("button", { className, onclick: ({ target }) => target.ariaDisabled === "true" || run(act) });
  const no = button("", async () => settle(names.refused, await against(replaces)));
  const yes = button("primary", async () => settle(names.accepted, await inFavour(field.value, replaces)));
  const back = button("undo", async () => {
    await undo(lastChange);
    [isSettled, lastChange, status.textContent] = [false, undefined, "Undone."];
    yes.focus({ preventScroll: true });
  });

  async function run(act) {
    if (isBusy) return;
    isBusy = true;
    [problem.textContent, status.textContent] = ["", "Saving…"];
    try {
      await act();
    } catch (error) {
      [problem.textContent, status.textContent] = [error.message + (error.isTemporary ? " Try again." : ""), ""];
      problem.scrollIntoView({ block: "nearest" });
    }
    isBusy = false;
    redraw();
    card.dispatchEvent(new Event("acted", { bubbles: true }));
  }

  function settle(outcome, change) {
    [isSettled, lastChange, problem.textContent] = [true, change, ""];
    setText(status, outcome);
    drafts.set(undefined, id);
  }

  function redraw() {
    const isUnchanged = field.value.trim() === replaces;
    [no.textContent, back.textContent] = [names.against, "Undo"];
    if (!isSettled) yes.textContent = names.inFavour(replaces);
    no.ariaDisabled = String(isSettled);
    yes.ariaDisabled = String(isSettled || (names.isEditing && isUnchanged));
    back.style.visibility = lastChange ? "" : "hidden";
    card.classList.toggle("settled", isSettled);
    field.readOnly = isSettled;
    grow(field); // The owner must see all that is approved.
  }

  field.value = drafts.get(id) ?? offered;
  field.oninput = () => {
    drafts.set(field.value, id);
    if (names.isEditing && lastChange) [lastChange, status.textContent] = [undefined, ""];
    redraw();
  };
  const card = element("li", { className: "card" }, ...head, present, element("label", {}, element("span", { className: "note" }, label), field),
    element("div", { className: "buttons" }, back, no, yes), problem, status);

  /** The server still lists it. `wording` is what is approved for its source now. */
  card.isOpen = (wording) => {
    if (isBusy) return;
    if (isSettled && !(names.isEditing && field.value.trim() === wording)) [lastChange, status.textContent] = [undefined, ""];
    if (names.isEditing && field.value.trim() === (replaces ?? offered)) field.value = wording;
    if (wording !== replaces) {
      const isShown = wording !== null && !(names.isEditing && field.value.trim() === wording);
      present.replaceChildren(...(isShown ? [note("Approved now"), text(wording, "present")] : []));
    }
    [isSettled, replaces] = [false, wording];
    redraw();
  };
  /** The server no longer lists it, because of this `change` if that is known. */
  card.isClosed = (change) => {
    if (isBusy || isSettled) return;
    const typed = drafts.get(id);
    settle(`${ACTIONS[change?.action] ?? "Decided"} meanwhile.`, change?.id);
    drafts.set(typed, id);
    redraw();
  };
  return card;
}

/** `today` is what the model says. `actions` are those of review.js. */
export function suggestionCard({ id, source, target, time, keepsPlaceholders }, today, actions) {
  const card = decisionCard({
    id,
    head: [titled(`The original, sent ${when(time)}`, source), today ? comparison(today, target) : ""],
    label: `The suggestion, which you may edit${keepsPlaceholders ? "" : ". Its tags or placeholders are not those of the original"}`,
    offered: target,
    names: { against: "Reject", refused: "Rejected.", inFavour: (replaces) => (replaces === null ? "Approve" : "Replace"), accepted: "Approved.", isEditing: false },
    against: () => actions.decide(id, null),
    inFavour: (wording, replaces) => actions.decide(id, { source, target: wording, replaces }),
    undo: actions.undo,
  });
  return Object.assign(card, { update: (item) => card.isOpen(item.replaces) });
}

export function approvalCard({ source, target, context }, actions) {
  const card = decisionCard({
    id: [actions.model, source, context].join("\n"),
    head: [titled(context ? `The original, in the context ${context}` : "The original", source)],
    label: "The approved translation",
    offered: target,
    names: { against: "Take back", refused: "Taken back.", inFavour: () => "Save", accepted: "Saved.", isEditing: true },
    against: (replaces) => actions.change("taken back", [{ source, context, target: null, replaces }]),
    inFavour: (wording, replaces) => actions.change("edited", [{ source, context, target: wording, replaces }]),
    undo: actions.undo,
  });
  return Object.assign(card, { update: (item) => card.isOpen(item.target) });
}

/** A source, with the wording that an edit replaces struck out, and then the new one. */
export function editView({ source, target, replaces }) {
  const old = replaces === null ? "" : element("p", { dir: direction(replaces), translate: false }, element("del", {}, replaces));
  return element("div", { className: "edit" }, text(source), old, target === null ? "" : text(target, "translation"));
}

export function changeCard({ id, action, time, suggestion, edits, size }, actions) {
  const problem = element("p", { className: "problem", role: "alert" });
  const undo = element("button");
  undo.onclick = async () => {
    if (undo.ariaDisabled === "true") return;
    await actions.undo(id).then(() => (problem.textContent = ""), (error) => (problem.textContent = error.message));
    card.dispatchEvent(new Event("acted", { bubbles: true }));
  };
  const isReworded = suggestion && suggestion.target !== edits[0]?.target;
  const card = element("li", { className: "card" },
    element("div", { className: "bar" }, element("h3", {}, ACTIONS[action]), note(when(time)), undo),
    ...(edits.length ? edits.map(editView) : [text(suggestion.source)]),
    isReworded ? titled("The visitor suggested", suggestion.target) : "",
    size > edits.length ? note(`And ${counted(size - edits.length, "more pair")}.`) : "",
    problem);
  card.update = ({ is_undone }) => {
    setText(undo, is_undone ? "Undone" : "Undo");
    undo.ariaDisabled = String(is_undone);
    card.classList.toggle("settled", is_undone);
  };
  return card;
}
