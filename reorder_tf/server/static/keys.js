// Keys for the letters that a keyboard may lack. They are one stop for Tab; arrows move among them.

import { direction, element } from "./dom.js";

const IN_ONE_ROW = 10;
const ZWNJ = "\u200c";

/** `currentField` gives the textarea that a key types into. */
export function showKeys(holder, currentField, { letters, name, code }) {
  holder.replaceChildren();
  if (!letters) return;
  let isShifted = false;
  const capital = (letter) => (letter === "ß" ? letter : letter.toUpperCase());
  const typed = (letter) => (isShifted ? capital(letter) : letter);
  const face = (letter) => (letter === ZWNJ ? "half space" : typed(letter).replace(/^\p{M}/u, "◌$&"));
  const key = (properties, text) => element("button", { type: "button", tabIndex: -1, ...properties }, text);

  const all = [...letters];
  const keys = all.map((letter) => key({ lang: letter === ZWNJ ? "en" : code, onclick: () => type(letter) }, face(letter)));
  const shift = key({ ariaLabel: "Capitals", ariaPressed: "false", onclick: () => setShift(!isShifted) }, "⇧");
  const row = [...keys, ...(all.some((letter) => capital(letter) !== letter) ? [shift] : [])];
  row[0].tabIndex = 0;

  function setShift(on) {
    shift.ariaPressed = String((isShifted = on));
    keys.forEach((each, n) => (each.textContent = face(all[n])));
  }

  function type(letter) {
    const field = currentField();
    field.setRangeText(typed(letter), field.selectionStart, field.selectionEnd, "end");
    field.dispatchEvent(new Event("input"));
    setShift(false);
  }

  const dir = direction(letters);
  const bar = element("div", { className: "keys", role: "toolbar", ariaLabel: `${name} letters`, dir }, ...row);
  bar.onmousedown = (event) => event.preventDefault(); // The caret stays in the field.
  bar.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = row.at((row.indexOf(event.target) + (dir === "rtl" ? -step : step)) % row.length);
    for (const each of row) each.tabIndex = each === next ? 0 : -1;
    next.focus();
  };
  holder.append(all.length > IN_ONE_ROW ? element("details", {}, element("summary", {}, `${name} letters`), bar) : bar);
}
