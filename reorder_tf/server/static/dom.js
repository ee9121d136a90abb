// Building the page. Text enters it only as text nodes, so markup in it stays text.

const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Syrc}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Adlm}\p{sc=Rohg}\p{sc=Mand}]/gu;

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** By its share of letters: dir="auto" goes by the first, which may be a foreign name's. */
export function direction(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 4 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

/** The properties of an element that holds `text` in `language`. */
export const written = (text, language) => ({ dir: direction(text), lang: language.code, translate: false });

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
