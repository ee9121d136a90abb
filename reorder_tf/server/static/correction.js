// The dialog in which a visitor suggests a better translation. What is typed stays until it is sent.

import { call, pairOf } from "./api.js";
import { $, element, grow, tabStore, written } from "./dom.js";
import { showKeys } from "./keys.js";

const LONGEST_PASSAGE = 1000; // A longer one is corrected by sentence, to stay within the server's limit.
const drafts = tabStore("correction");

/** The texts to correct, each with the translation on the screen. */
function unitsOf({ text, parts = [] }) {
  if (text.length > LONGEST_PASSAGE) return parts.filter((part) => part.wording).map((part) => [part.source, part.wording.text]);
  return [[text.trim(), parts.map((part) => part.gap ?? part.wording.text).join("").trim()]];
}

function box([source, translation], model) {
  const id = [model.id, source].join("\n");
  const offered = model.isPoor && model.hasExamples ? "" : translation;
  const field = element("textarea", { ...written(translation, model.target), className: "field", rows: 3, spellcheck: false });
  field.value = drafts.get(id) ?? offered;
  field.oninput = () => {
    drafts.set(field.value, id);
    grow(field);
  };
  const original = element("blockquote", written(source, model.source), source);
  const node = element("div", { className: "unit" }, original, element("label", {}, "A better translation", field));
  return { id, source, field, node, isChanged: () => field.value.trim() !== offered };
}

async function send(boxes, model) {
  const changed = boxes.filter((each) => each.isChanged());
  if (!changed.length) throw new Error("Change the translation first.");
  for (const { source, field } of changed) {
    await call("suggest", { ...pairOf(model), q: source, s: field.value }).catch((error) => {
      field.focus();
      throw error;
    });
  }
  for (const { id } of changed) drafts.set(undefined, id);
}

export function askForCorrection(passages, model) {
  const boxes = [...new Map(passages.flatMap(unitsOf))].map((unit) => box(unit, model));
  let current = boxes[0].field;
  for (const { field } of boxes) field.onfocus = () => (current = field);
  $("units").replaceChildren(...boxes.map(({ node }) => node));
  showKeys($("target-keys"), () => current, model.target);
  $("correction-problem").textContent = $("thanks").textContent = "";
  $("close").onclick = () => $("correction").close();
  $("correction-form").onsubmit = async (event) => {
    event.preventDefault();
    $("send").textContent = "Sending…";
    try {
      await send(boxes, model);
      $("correction").close();
      $("thanks").textContent = "Thank you. Your correction waits for the owner's review.";
      setTimeout(() => ($("thanks").textContent = ""), 8000);
    } catch (error) {
      $("correction-problem").textContent = error.message + (error.isTemporary ? " Your text is kept. Send it again." : "");
    }
    $("send").textContent = "Send";
  };
  $("correction").showModal();
  for (const { field } of boxes) grow(field);
}
