// The owner's page: each suggestion is approved, in the owner's wording, or rejected.

import { call, hasKey, keepKey, whenUnlocked } from "./api.js";
import { $, counted, direction, element } from "./dom.js";

const cards = new Map(); // By id, so that a decision on one leaves the edits in others.

function card({ id, model, source, target, time, today, keepsPlaceholders }) {
  const note = (text) => element("span", { className: "note" }, text);
  const shown = (title, text) => element("div", {}, note(title), element("p", { dir: direction(text), translate: false }, text));
  const field = element("textarea", { className: "field", dir: direction(target), value: target, spellcheck: false });
  // The owner must see all that is approved.
  field.oninput = () => (field.style.height = `${field.scrollHeight + 2}px`);
  const problem = element("p", { className: "problem", role: "alert" });
  if (!keepsPlaceholders) problem.append("Its tags or placeholders are not those of the original.");

  async function decide(approved) {
    try {
      await call("review/decide", { id, approved });
      await refresh(approved === null ? "Rejected. " : "Approved. ");
      $("count").focus({ preventScroll: true });
    } catch (error) {
      problem.textContent = error.message.replace(/^approved: /, "");
    }
  }

  return element("li", { className: "card" },
    shown(`The original (${model}, ${new Date(1000 * time).toLocaleDateString()})`, source),
    today === null ? "" : shown("What the model says", today),
    element("label", {}, note("The suggestion, which you may edit"), field),
    problem,
    element("div", { className: "buttons" },
      element("button", { onclick: () => decide(null) }, "Reject"),
      element("button", { className: "primary", onclick: () => decide(field.value) }, "Approve")));
}

async function refresh(news = "") {
  try {
    const { count, suggestions, commands } = await call("review/suggestions");
    for (const each of suggestions) if (!cards.has(each.id)) cards.set(each.id, card(each));
    $("suggestions").replaceChildren(...suggestions.map(({ id }) => cards.get(id)));
    for (const field of document.querySelectorAll("textarea")) field.oninput();
    $("count").textContent = news + (count ? `${counted(count, "suggestion")} to review.` : "No suggestion is waiting.");
    $("commands").textContent = commands.join("\n");
    $("next").hidden = !commands.length;
    $("problem").textContent = "";
  } catch (error) {
    $("problem").textContent = error.message;
  }
}

if (location.hash) {
  keepKey(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
whenUnlocked(refresh);
if (hasKey()) refresh();
else $("unlock").hidden = false;
