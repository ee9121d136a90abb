// The export's warnings in plain words. docs/serving.md lists them.

import { element } from "./dom.js";

const PLAIN = new Map([
  ["unknown word", "The model has never seen"],
  ["untranslated word", "The translation may leave out"],
  ["rare word", "The model has seldom seen"],
  ["repetition", "The translation repeats itself, and the original does not."],
  ["low confidence", "Have a speaker check it before you use it."],
  ["long sentence, translated in stretches", "This sentence is long, so it was translated in parts. Shorter ones do better."],
  ["left as it is, to keep its placeholders", "A part was left untranslated, so as not to break its tags or placeholders."],
]);
// No word of the translation stands for these.
const OMISSIONS = ["untranslated word"];

export function parseWarnings(text = "") {
  return text.split("; ").filter(Boolean).map((whole) => {
    const [, kind, listed] = whole.match(/^(.*?)(?:: (.*))?$/s);
    return { whole, kind, words: listed?.split(", ") ?? [], isOmission: OMISSIONS.includes(kind) };
  });
}

/** Nodes. A warning that is new to this page shows as it is. */
export function inPlainWords({ whole, kind, words }) {
  if (!PLAIN.has(kind)) return [whole];
  const shown = (word) => (word === "..." ? "and more" : element("bdi", { translate: false }, element("mark", {}, word)));
  return [PLAIN.get(kind), ...words.flatMap((word, n) => [n ? ", " : " ", shown(word)]), words.length ? "." : ""];
}

export function verdict({ origin, confidence }) {
  if (origin === "memory") return "This comes from the translation memory";
  if (confidence === undefined) return "The model does not say how sure it is";
  return `The model is ${confidence < 0.6 ? "unsure" : confidence < 0.75 ? "only partly sure" : "fairly sure"} of this`;
}
