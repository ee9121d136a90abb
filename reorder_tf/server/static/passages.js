// A passage is a line, or the lines of a wrapped sentence. The export cuts there too, so this changes no translation.

import { parseWarnings } from "./warnings.js";

const PASSAGE = /(?:[^\n]{30,}[^\p{STerm}:\s] ?\n(?=[ \t]*[\p{Ll}\p{Lo}]))*[^\n]+/gu;
const FAR_LESS_LIKELY = 0.7; // In mean log probability: each piece is half as likely.
const isAddition = ({ kind }) => kind === "added word"; // It names words of the translation.
const numbers = (text, separator) => text.split(separator).filter(Boolean).map(Number);

/** Each has its `text`, and its `start` in the whole. */
export function splitPassages(whole) {
  const found = [...whole.matchAll(PASSAGE)].map((match) => ({ text: match[0], start: match.index }));
  const cutsMessage = found.some(({ text }) => text.split("{").length !== text.split("}").length);
  return cutsMessage ? [{ text: whole, start: 0 }] : found.filter(({ text }) => text.trim());
}

/** What the page needs of a row of the `search` signature. */
export function readAnswer(text, answer) {
  const words = (answer.words ?? "").split(" ").filter(Boolean);
  const warnings = parseWarnings(answer.warnings);
  const named = (some) => new Set(words.flatMap((word, n) => (some.some((each) => each.words.includes(word)) ? [n] : [])));
  return {
    ...answer,
    choices: choicesOf(answer),
    picked: 0,
    words: words.map((word) => word.replaceAll("␣", " ")),
    spans: findWords(text, words),
    order: numbers(answer.order ?? "", " "),
    links: (answer.links ?? "").split(" ").filter(Boolean).map((link) => numbers(link, "-")),
    warnings,
    added: warnings.filter(isAddition).flatMap((warning) => warning.words),
    doubted: named(warnings.filter((warning) => !isAddition(warning))),
    guessed: named(warnings.filter((warning) => !isAddition(warning) && !warning.isOmission)),
  };
}

/** The best, and those that are worth a look: not far less likely, and not the same but for a full stop. */
function choicesOf({ translation, translations, score, scores }) {
  const all = [translation, ...translations.filter((text, n) => text && scores[n] > score - FAR_LESS_LIKELY)];
  const bare = all.map((text) => text.replace(/[.\s]/g, ""));
  return all.filter((_, n) => bare.indexOf(bare[n]) === n);
}

/** Where each word stands in the text, or null if cleaning has changed its spelling. */
function findWords(text, words) {
  const folded = (some) => some.replace(/[\s␣\u200c]/g, " ");
  const plain = folded(text);
  let end = 0;
  let slack = 0;
  return words.map((word) => {
    const start = plain.indexOf(folded(word), end);
    if (start < 0 || plain.slice(end, start).trim().length > slack) {
      slack += word.length + 4;
      return null;
    }
    [end, slack] = [start + word.length, 0];
    return [start, end];
  });
}
