// The export's warnings in plain words. docs/serving.md lists them.

import { element } from "./dom.js";

const PLAIN = new Map([
  ["unknown word", "The model has never seen this, or just once:"],
  ["untranslated word", "The translation may leave out"],
  ["added word", "The original may not say"],
  ["rare word", "The model has seldom seen"],
  ["term or plain word", "In a sentence of capitals, this may be the glossary's term or an ordinary word:"],
  ["other senses", "The dictionary also has"],
  ["memory draft: from the dictionary", "This is from the dictionary. Check that it is the sense you mean."],
  ["memory draft: approved for another context", "This wording was approved for another place in a program, where it may mean something else."],
  ["memory draft: spacing or spelling differs", "The approved sentence is spaced or spelt a little differently."],
  ["memory draft: case or closing punctuation differs", "The approved sentence has other capitals or ends differently, so its translation was adapted."],
  ["memory draft: numbers, placeholders or tags differ", "The approved sentence has other numbers, placeholders or tags. Check the words around yours."],
  ["memory draft: several translations are approved", "Several translations of this were approved. Check that this one fits."],
  ["memory draft: put together from approved sentences", "Each sentence was approved alone, but nobody has seen them together."],
  ["memory draft: export the model again to tell which hits are exact", "This model is too old to tell whether the approved sentence is exactly yours."],
  ["like an approved sentence, whose numbers or placeholders do not fit", "A similar sentence was approved, but its numbers or placeholders do not fit yours."],
  ["ICU message, left untranslated", "A message with plural forms or choices was left untranslated. Send it alone."],
  ["not a valid ICU message, so its branches are left as they are", "This looks like a message with plural forms or choices, but it is malformed. They were left untranslated."],
  ["memory draft: taken from a longer approved text", "This sentence was approved as part of a longer text. Check that it fits here."],
  ["another script", "This is not written in the script of the model's source language. Check the languages above."],
  ["unchecked wording", "This model is too old to check any wording but its first."],
  ["forced negation", "The model would have left out the negation, and was made to write it. Check that it negates the right thing."],
  ["repetition", "The translation repeats itself, and the original does not."],
  ["low confidence", "It may well be wrong. Have a speaker check it."],
  ["long sentence, translated in stretches", "This sentence is long, so it was translated in parts. Shorter ones do better."],
  ["left as it is, to keep its placeholders", "A part was left untranslated, so as not to break its tags or placeholders."],
]);
// No word of the translation stands for these.
const OMISSIONS = ["untranslated word"];

export function parseWarnings(text = "") {
  return text.split("; ").filter(Boolean).map((whole) => {
    const [, kind, listed] = PLAIN.has(whole) ? [whole, whole] : whole.match(/^(.*?)(?:: (.*))?$/s);
    return { whole, kind, words: listed?.split(", ") ?? [], isOmission: OMISSIONS.includes(kind) };
  });
}

/** Nodes. A warning that is new to this page keeps its own words. */
export function inPlainWords({ whole, kind, words }) {
  if (!PLAIN.has(kind)) return [`${whole[0].toUpperCase()}${whole.slice(1)}.`];
  const shown = (word) => (word === "..." ? "and more" : element("bdi", { translate: false }, element("mark", {}, word)));
  return [PLAIN.get(kind), ...words.flatMap((word, n) => [n ? ", " : " ", shown(word)]), words.length ? "." : ""];
}

export function verdict(origin, { confidence, warnings }) {
  if (warnings.some(({ kind }) => kind === "another script")) return "The model cannot read this";
  if (origin === "memory") return "This comes from the translation memory";
  if (origin === "draft") return "A machine adapted this from the translation memory";
  if (typeof confidence !== "number") return "The model does not say how sure it is";
  const isDoubted = confidence < 0.75 || warnings.length;
  return `The model is ${confidence < 0.55 ? "unsure" : isDoubted ? "only partly sure" : "fairly sure"}`;
}
