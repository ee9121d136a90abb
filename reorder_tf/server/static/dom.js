// Building the page. Text enters it only as text nodes, so markup in it stays text.

const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}\p{sc=Rohg}\p{sc=Mand}]/gu;

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Goes by the share of letters. dir="auto" goes by the first letter, which may be that of a foreign name. */
export function direction(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 4 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

/** The properties of an element that holds `text` in `language`. */
export const written = (text, language) => ({ dir: direction(text), lang: language.code, translate: false });

export const note = (...children) => element("p", { className: "note" }, ...children);

/** The nodes of `text`, with each word that `other` lacks in a `tag`. */
export function differences(text, other, tag) {
  const shared = new Set(other.split(/\s+/));
  return text.split(/(\s+)/).map((word) => (shared.has(word) || !word.trim() ? word : element(tag, {}, word)));
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Sets the text only if it differs, so that a screen reader does not say it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Makes a textarea that is on the page as tall as its text. */
export function grow(field) {
  if (field.scrollHeight > field.clientHeight) field.style.height = `${field.scrollHeight + 2}px`;
}

/** Values that last while this tab is open, even through a reload. Setting `undefined` removes one. */
export function tabStore(name) {
  const key = (id) => JSON.stringify([location.pathname, name, id]);
  return {
    get: (id = "") => sessionStorage.getItem(key(id)) ?? undefined,
    set: (value, id = "") => (value === undefined ? sessionStorage.removeItem(key(id)) : sessionStorage.setItem(key(id), value)),
  };
}

/** Calls `refresh` now and then while the page is in view, and at once when it or the network comes back. */
export function keepFresh(refresh, seconds) {
  const ifVisible = () => document.hidden || refresh();
  setInterval(ifVisible, 1000 * seconds);
  document.addEventListener("visibilitychange", ifVisible);
  addEventListener("online", ifVisible);
}
